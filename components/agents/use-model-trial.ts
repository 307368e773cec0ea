import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import type { AgentConnector, ConnectionReport } from "@/server/contract/connections";
import { api } from "../data/trpc";
import { freeName } from "../registry/draft";
import { everyPage } from "../registry/queries";

export type ModelConnector = Extract<AgentConnector, { model: string }>;

export type ModelSettings = {
  preset: string;
  type: ModelConnector["type"];
  baseUrl: string;
  key: string;
  model: string;
};

/** `connector` is null until a model is chosen. */
export type Trial = { report: ConnectionReport; connector: ModelConnector | null };

/** The test needs some model's name, and lists the real ones whatever it is given. */
const UNCHOSEN = "default";

export function useModelTrial(): UseMutationResult<Trial, Error, ModelSettings> {
  const ownSecrets = useRef(new Map<string, string>());

  /** A corrected key replaces the one that this page stored, and never anyone else's. */
  async function storeKey({ preset, key }: ModelSettings): Promise<string> {
    const taken = (await everyPage((page) => api.secrets.list.query(page))).map(({ name }) => name);
    const name = ownSecrets.current.get(preset) ?? freeName(`${preset}-key`, taken);
    await api.secrets.set.mutate({ name, value: key.trim() });
    ownSecrets.current.set(preset, name);
    return name;
  }

  async function mutationFn(settings: ModelSettings): Promise<Trial> {
    const apiKey = settings.key.trim() ? { secret: await storeKey(settings) } : undefined;
    async function attempt(model: string): Promise<Trial> {
      // The server checks it, and names the field that is wrong.
      const connector = { type: settings.type, baseUrl: settings.baseUrl.trim(), model, apiKey } as ModelConnector;
      return { connector, report: await api.agents.testConnection.mutate({ connector }) };
    }
    if (settings.model.trim()) return attempt(settings.model.trim());
    const { report } = await attempt(UNCHOSEN);
    const [only, ...others] = report.models;
    if (only && others.length === 0) return attempt(only);
    const aboutModel = report.checks.findIndex(({ name }) => name === "Model");
    const checks = aboutModel < 0 ? report.checks : report.checks.slice(0, aboutModel);
    return { connector: null, report: { ...report, ok: false, checks } };
  }

  return useMutation({ mutationFn, gcTime: 0 });
}
