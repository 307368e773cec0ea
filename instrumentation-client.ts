import { config } from "zod";

// Zod would try `new Function`, which the content security policy forbids and reports. Next runs this file first.
config({ jitless: true });
