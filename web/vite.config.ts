import { defineConfig } from "vite";

// The server embeds exactly these two files, and `wick triage --format html` inlines them.
export default defineConfig({
  define: { "process.env.NODE_ENV": '"production"' },
  build: {
    lib: {
      entry: "src/main.tsx",
      name: "wick",
      formats: ["iife"],
      fileName: () => "app.js",
      cssFileName: "app",
    },
  },
});
