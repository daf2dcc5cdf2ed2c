import { defineConfig } from "@playwright/test";
import { launchOptions } from "./scripts/lib/chromium.js";

// A test runs without WebGPU, unless it is tagged @webgpu (only with it) or @both.
export default defineConfig({
  testDir: "tests/browser",
  forbidOnly: true,
  workers: 2,
  // A retry only tells a flaky test from a broken one. Both fail the run.
  retries: process.env.CI ? 1 : 0,
  failOnFlakyTests: true,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  use: {
    viewport: { width: 1366, height: 768 },
    actionTimeout: 30_000,
    screenshot: "only-on-failure",
    serviceWorkers: "block",
  },
  projects: [
    { name: "cpu", grepInvert: /@webgpu/, use: { launchOptions: launchOptions({ webgpu: false }) } },
    { name: "webgpu", grep: /@webgpu|@both/, use: { launchOptions: launchOptions({ webgpu: true }) } },
  ],
});
