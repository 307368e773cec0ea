"use client";

import type { ReactNode } from "react";
import { asList, asObject, freeName, inside, type Path } from "../registry/draft";
import { useDraft, useField } from "../registry/draft-context";
import { EntriesField, ValueField } from "../registry/entries-field";
import { ChoiceField, NumberField, TextField, WordsField } from "../registry/fields";
import { AddButton, FieldRow, ItemCard } from "../registry/form-layout";
import { keyFault, ParsedInput } from "../registry/parsed-input";
import { Disclosure } from "../ui/disclosure";
import { Field, Switch } from "../ui/field";
import { boundsOf, isRequired, removeParameter, renameParameter, setRequired } from "./parameters";

const TYPES = {
  string: "Text",
  number: "Number",
  integer: "Whole number",
  boolean: "True or false",
  array: "List",
  object: "Object",
  "": "Anything",
};

export function OtherKeywords({ path, except }: { path: Path; except: string[] }): ReactNode {
  const others = Object.keys(asObject(useField(path).value)).filter((keyword) => !except.includes(keyword));
  return (
    <Disclosure summary={`Other schema keywords${others.length > 0 ? `: ${others.join(", ")}` : ""}`}>
      <div className="flex flex-col gap-3">
        <EntriesField path={path} noun="keyword" firstName="title" except={except}>
          {(entry) => <ValueField path={entry} />}
        </EntriesField>
      </div>
    </Disclosure>
  );
}

/** Whatever has no field here, such as a bound left over from another type, shows under the other keywords. */
function Constraints({ path }: { path: Path }): ReactNode {
  const schema = asObject(useField(path).value);
  const bounds = boundsOf(schema);
  const hasWords =
    schema.type === "string" &&
    asList(schema.enum).every((it) => typeof it === "string" && /^[^,\s]([^,]*[^,\s])?$/.test(it));
  const shown = [
    ...["type", "description", ...Object.keys(bounds)],
    ...(hasWords ? ["enum"] : []),
    ...(schema.type === "object" ? ["properties", "required"] : []),
  ];
  return (
    <>
      {Object.keys(bounds).length > 0 && (
        <div className="grid grid-cols-2 gap-3 sm:grid-cols-4">
          {Object.entries(bounds).map(([keyword, label]) => (
            <NumberField key={keyword} path={inside(path, keyword)} label={label} />
          ))}
          {hasWords && (
            <WordsField
              path={inside(path, "enum")}
              label="One of"
              placeholder="Any text, or: small, large"
              className="col-span-2"
            />
          )}
          {schema.type === "array" && !Array.isArray(schema.items) && (
            <ChoiceField
              path={inside(path, "items", "type")}
              label="Each item is"
              options={TYPES}
              className="col-span-2"
            />
          )}
        </div>
      )}
      {schema.type === "object" && <ParameterFields path={path} />}
      <OtherKeywords path={path} except={shown} />
    </>
  );
}

/** The properties of the object schema at `path`. */
export function ParameterFields({ path }: { path: Path }): ReactNode {
  const { change } = useDraft();
  const { value, set } = useField(path);
  const schema = asObject(value);
  const names = Object.keys(asObject(schema.properties));
  function rename(from: string, to: string): string | undefined {
    const fault = keyFault(to, from, names);
    if (!fault) set(renameParameter(schema, from, to));
    return fault;
  }
  return (
    <>
      {names.map((name, index) => {
        const at = inside(path, "properties", name);
        return (
          <ItemCard
            key={`${index}/${names.length}`}
            label={`parameter ${index + 1}`}
            onRemove={() => set(removeParameter(schema, name))}
          >
            <FieldRow>
              <Field label="Parameter name">
                <ParsedInput className="font-mono" text={name} onText={(text) => rename(name, text)} />
              </Field>
              <ChoiceField path={inside(at, "type")} label="Type" options={TYPES} />
              <Field label="Required">
                <div className="flex h-8 items-center">
                  <Switch
                    checked={isRequired(schema, name)}
                    onCheckedChange={(on) => set(setRequired(schema, name, on))}
                  />
                </div>
              </Field>
            </FieldRow>
            <TextField path={inside(at, "description")} label="What it means" rows={1} />
            <Constraints path={at} />
          </ItemCard>
        );
      })}
      <AddButton
        noun="parameter"
        onClick={() => change(inside(path, "properties", freeName("parameter", names)), { type: "string" })}
      />
    </>
  );
}
