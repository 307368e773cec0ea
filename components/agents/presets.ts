export type Preset = { id: string; label: string; type?: "openai" | "anthropic"; baseUrl: string; hosted?: boolean };

export const PRESETS: readonly [Preset, ...Preset[]] = [
  { id: "ollama", label: "Ollama", baseUrl: "http://127.0.0.1:11434/v1" },
  { id: "llama-cpp", label: "llama.cpp", baseUrl: "http://127.0.0.1:8080/v1" },
  { id: "lm-studio", label: "LM Studio", baseUrl: "http://127.0.0.1:1234/v1" },
  { id: "vllm", label: "vLLM", baseUrl: "http://127.0.0.1:8000/v1" },
  { id: "openai", label: "OpenAI", baseUrl: "https://api.openai.com/v1", hosted: true },
  { id: "anthropic", label: "Anthropic", type: "anthropic", baseUrl: "https://api.anthropic.com", hosted: true },
  { id: "openrouter", label: "OpenRouter", baseUrl: "https://openrouter.ai/api/v1", hosted: true },
  { id: "gemini", label: "Gemini", baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai", hosted: true },
  { id: "groq", label: "Groq", baseUrl: "https://api.groq.com/openai/v1", hosted: true },
  { id: "mistral", label: "Mistral", baseUrl: "https://api.mistral.ai/v1", hosted: true },
  { id: "model", label: "Other", baseUrl: "" },
];
