/** A JSON Schema. The keywords named here shape the type of a tool's input; the host checks all of them. */
export interface Schema {
  type?: keyof Primitives | "array" | "object" | readonly string[];
  enum?: readonly unknown[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: readonly string[];
  [keyword: string]: unknown;
}

interface Primitives {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  null: null;
}

type Fields<Properties, Required> = {
  [Name in keyof Properties as Name extends Required ? Name : never]: FromSchema<Properties[Name]>;
} & {
  [Name in keyof Properties as Name extends Required ? never : Name]?: FromSchema<Properties[Name]>;
};

/** The type of the values that satisfy a schema. */
export type FromSchema<S> = S extends { enum: readonly (infer Value)[] }
  ? Value
  : S extends { type: infer Name extends keyof Primitives }
    ? Primitives[Name]
    : S extends { type: "array" }
      ? (S extends { items: infer Item } ? FromSchema<Item> : unknown)[]
      : S extends { properties: infer Properties }
        ? Fields<Properties, S extends { required: readonly (infer Name)[] } ? Name : never>
        : unknown;
