/** The plain values of the secrets that a connector's settings name. One that is not stored is absent. */
export type SecretValues = ReadonlyMap<string, string>;
