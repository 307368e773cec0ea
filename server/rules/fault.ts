export type Path = readonly PropertyKey[];

/** A problem whose path is still a list, so that it can be prefixed or looked up in a file. */
export type Fault = { path: Path; message: string };
