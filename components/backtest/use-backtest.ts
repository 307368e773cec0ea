import { skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import type { Backtest, BacktestRequest } from "@/server/contract/backtest";
import { api, trpc } from "../data/trpc";

const POLL_MS = 250;

type BacktestControl = {
  backtest?: Backtest;
  /** What it was started with. */
  request?: BacktestRequest;
  isBusy: boolean;
  error: unknown;
  start: (request: BacktestRequest) => void;
  stop: () => void;
};

export function useBacktest(): BacktestControl {
  const start = useMutation({ mutationFn: (request: BacktestRequest) => api.backtests.start.mutate(request) });
  const id = start.data?.id;
  const progress = useQuery(
    trpc.backtests.get.queryOptions(id ? { id } : skipToken, {
      refetchInterval: ({ state }) =>
        (state.data?.status ?? "running") === "running" && !state.error ? POLL_MS : false,
    }),
  );
  useEffect(() => {
    // One that nobody is watching need not go on. If this request is lost, it ends by itself.
    return () => void (id && api.backtests.remove.mutate({ id }).catch(() => {}));
  }, [id]);
  const backtest = id ? (progress.data ?? start.data) : undefined;
  return {
    backtest,
    request: start.variables,
    isBusy: start.isPending || (backtest?.status === "running" && !progress.error),
    error: start.error ?? progress.error,
    start: start.mutate,
    stop: start.reset,
  };
}
