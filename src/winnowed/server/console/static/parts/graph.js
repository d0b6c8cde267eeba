import * as d3 from "../vendor/d3-force.js";
import { html, useMemo, useState } from "../vendor/preact.js";
import { count } from "../lib/format.js";
import { address } from "../lib/router.js";
import { useWidth } from "./basics.js";

const MARGIN = { x: 48, y: 40 };
const TICKS = 120;
const MOST_STRETCH = 2;
const NAME_LETTERS = 18;
const ALWAYS_LABELLED = 14;
const TENSES = { present: "", possibly_past: "possibly former ", past: "former " };

const shortened = (name) => (name.length > NAME_LETTERS ? `${name.slice(0, NAME_LETTERS - 1)}…` : name);

/** Speakers are drawn though no memory names them, and have no page of their own. */
function addressOf(id, name) {
  if (id === "owner") return address("entities");
  return id.startsWith("speaker:") ? address("memories", null, { q: name }) : address("entities", id);
}

/** One edge for each pair of entities, however many memories relate them. */
function edgesOf({ relations, past_relations, ties }) {
  const edges = new Map(ties.map(([source, target]) => [`${source} ${target}`, { source, target }]));
  for (const { subject_id: source, object_id: target, predicate, standing } of [...relations, ...past_relations]) {
    const pair = `${source} ${target}`;
    if (!edges.has(pair)) edges.set(pair, { source, target, predicates: new Set(), isPast: standing === "past" });
    edges.get(pair).predicates.add(TENSES[standing] + predicate.replaceAll("_", " "));
  }
  return [...edges.values()];
}

/** Forces cannot undo a crossing, so neighbours start side by side, around any that is a hub. */
function placeOnRing(nodes, edges) {
  const neighbours = new Map(nodes.map((node) => [node.id, []]));
  for (const { source, target } of edges) {
    neighbours.get(source).push(target);
    neighbours.get(target).push(source);
  }
  const isHub = (id) => neighbours.get(id).length > Math.max(3, nodes.length / 2);
  const places = new Map();
  function walk(id) {
    if (places.has(id) || isHub(id)) return;
    places.set(id, places.size);
    neighbours.get(id).forEach(walk);
  }
  nodes.forEach((node) => walk(node.id));
  for (const node of nodes) {
    const angle = (2 * Math.PI * (places.get(node.id) ?? 0)) / (places.size || 1);
    const distance = isHub(node.id) ? 0 : 150;
    Object.assign(node, { x: distance * Math.cos(angle), y: distance * Math.sin(angle) });
  }
}

/** Centre the nodes on one axis, and spread them over `length`. */
function stretch(nodes, axis, length) {
  const places = nodes.map((node) => node[axis]);
  const [least, most] = [Math.min(...places), Math.max(...places)];
  const scale = Math.min(MOST_STRETCH, length / (most - least));
  for (const node of nodes) node[axis] = (node[axis] - (least + most) / 2) * scale;
}

/** Settled before it is drawn, and inside the box, so that nothing moves or needs zooming. */
function layOut(graph, focus, width, height) {
  const entities = [...graph.entities, ...graph.past_entities.map((entity) => ({ ...entity, isPast: entity.id !== "owner" }))];
  const most = Math.max(1, ...entities.map((entity) => entity.mentions));
  const nodes = entities.map((entity) => ({
    ...entity,
    radius: entity.mentions === 0 ? 15 : 7 + 11 * Math.sqrt(entity.mentions / most),
    ...(entity.id === focus && { fx: 0, fy: 0 }),
  }));
  const edges = edgesOf(graph);
  placeOnRing(nodes, edges);
  d3.forceSimulation(nodes)
    .alphaDecay(0.04)
    .force("edges", d3.forceLink(edges).id((node) => node.id).distance(90).strength(0.3))
    .force("apart", d3.forceManyBody().strength(-300))
    .force("names", d3.forceCollide(42).iterations(2))
    .force("x", d3.forceX().strength((0.16 * height) / width))
    .force("y", d3.forceY().strength(0.08))
    .stop()
    .tick(TICKS);
  stretch(nodes, "x", width - 2 * MARGIN.x);
  stretch(nodes, "y", height - 2 * MARGIN.y);
  return { nodes, edges };
}

function Edge({ edge: { source, target, predicates, isPast }, lit, labelled }) {
  if (!predicates) return html`<g class="edge tie ${lit ? "lit" : ""}"><line x1=${source.x} y1=${source.y} x2=${target.x} y2=${target.y} /></g>`;
  const [across, down] = [target.x - source.x, target.y - source.y];
  const reach = 1 - (target.radius + 4) / (Math.hypot(across, down) || 1);
  return html`<g class="edge ${isPast ? "past" : ""} ${lit ? "lit" : ""}">
    <line x1=${source.x} y1=${source.y} x2=${source.x + across * reach} y2=${source.y + down * reach} marker-end="url(#arrow)" />
    ${labelled && html`<text x=${source.x + across / 2} y=${source.y + down / 2}>${[...predicates].join(", ")}</text>`}
  </g>`;
}

export function Graph({ graph, focus }) {
  const [ref, width] = useWidth();
  const [pointed, point] = useState();
  const height = Math.min(560, 200 + 28 * (graph.entities.length + graph.past_entities.length));
  const layout = useMemo(() => width && layOut(graph, focus, width, height), [graph, focus, width]);
  const touches = (edge) => [edge.source.id, edge.target.id].includes(pointed);
  const node = ({ id, name, kind, mentions, x, y, radius, isPast }) =>
    html`<a key=${id} class="node ${kind} ${isPast ? "past" : ""} ${id === focus ? "focus" : ""}" href=${addressOf(id, name)}
      aria-label=${mentions === 0 ? name : `${name}, ${kind}, ${count(mentions, "memory", "memories")}`}
      onPointerEnter=${() => point(id)} onPointerLeave=${() => point()} onFocus=${() => point(id)} onBlur=${() => point()}>
      <circle cx=${x} cy=${y} r=${radius} /><text x=${x} y=${y + radius + 15}>${shortened(name)}</text>
    </a>`;
  return html`<div class="graph" ref=${ref}>
    ${!!layout &&
    html`<svg height=${height} viewBox="${-width / 2} ${-height / 2} ${width} ${height}" role="group" aria-label="Entities and their relations">
      <marker id="arrow" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0 8 4 0 8Z" /></marker>
      ${layout.edges.map((edge) => html`<${Edge} edge=${edge} lit=${touches(edge)} labelled=${touches(edge) || graph.relations.length + graph.past_relations.length <= ALWAYS_LABELLED} />`)}
      ${layout.nodes.map(node)}
    </svg>`}
  </div>`;
}
