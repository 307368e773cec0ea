import { startTestCluster } from "@/tests/support/test-cluster";

export default async function setup() {
  const postgres = await startTestCluster();
  // Workers inherit the environment.
  process.env.TEST_POSTGRES_URL = postgres.url;
  return postgres.stop;
}
