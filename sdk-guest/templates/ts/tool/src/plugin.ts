import { tool } from "tenter";

// The name is that of a [[tool]] in plugin.toml. The host checks the input against the schema, which also
// gives the input its type.
tool(
  "count_words",
  {
    summary: "Counts the words in a text.",
    input: {
      type: "object",
      properties: { text: { type: "string", description: "The text whose words to count." } },
      required: ["text"],
    },
  },
  ({ text }) => ({ words: text.match(/\S+/g)?.length ?? 0 }),
);
