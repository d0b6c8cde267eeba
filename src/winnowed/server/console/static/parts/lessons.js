// What an agent found out in its work. Its metadata holds its kind and what it cites.
import { html } from "../vendor/preact.js";
import { Facts, withCode } from "./basics.js";

const AGENT = "Agent";
const CITED = { files: "Files", before: "Before running", works: "What worked", commands: "Commands", errors: "Errors" };

export const LESSON_TAG = "lesson";
export const LESSON_KINDS = {
  fault: "Fault and fix",
  "dead-end": "Dead end",
  build: "Build and test",
  decision: "Decision",
  convention: "Convention",
  quirk: "Quirk",
};

export const isLesson = ({ form, speaker }) => form === "lesson" && speaker === AGENT;
export const isCitation = (name) => name in CITED || name === LESSON_TAG;

/** A memory's text. That of a lesson quotes commands, and its label already says whose it is. */
export const wording = (memory) => (isLesson(memory) ? withCode(memory.text.replace(`${AGENT}: `, "")) : memory.text);

export function Citations({ lesson: { metadata } }) {
  const listed = (name) => (Array.isArray(metadata[name]) ? metadata[name] : []);
  const placed = [...listed("before"), ...listed("works")];
  const cited = (name) => listed(name).filter((each) => name !== "commands" || !placed.includes(each));
  const facts = Object.entries(CITED).map(([name, label]) => [label, cited(name).length > 0 && cited(name).map((each) => html`<code>${each}</code>`)]);
  return html`<div class="cited"><${Facts} of=${facts} /></div>`;
}
