// Rendering of Discord's Markdown as DOM nodes.

import { createElement } from "./dom.js";
import { openChannel, findChannel, findRole, findUser } from "./state.js";
import { renderTimestamp } from "./time.js";

const DISCORD_LINK_PATTERN = /^https:\/\/discord\.com\/channels\/[^/]+\/(\d+)/;

/** Return a link to `url`. A Discord channel URL opens that channel in the sandbox. */
export function renderLink(url, selector, ...children) {
  const channelId = DISCORD_LINK_PATTERN.exec(url)?.[1];
  if (channelId) return renderChannelLink(channelId, selector, children);
  const href = /^https?:\/\//.test(url) ? url : null;
  return createElement(selector, { href, target: "_blank", rel: "noreferrer" }, ...children);
}

function renderChannelLink(id, selector, children) {
  const onclick = (event) => {
    event.preventDefault();
    openChannel(id);
  };
  return createElement(selector, { href: "#", onclick }, ...children);
}

export const renderChannelMention = (id) =>
  renderChannelLink(id, "a.mention", [`#${findChannel(id)?.name ?? "unknown"}`]);

function renderBareLink(url) {
  const channelId = DISCORD_LINK_PATTERN.exec(url)?.[1];
  return channelId ? renderChannelMention(channelId) : renderLink(url, "a", url);
}

function renderSpoiler(children) {
  const revealSpoiler = () => node.classList.add("revealed");
  const onkeydown = (event) => event.key === "Enter" && revealSpoiler();
  const node = createElement(
    "span.spoiler",
    { tabindex: 0, onclick: revealSpoiler, onkeydown },
    children,
  );
  return node;
}

// Each rule is a pattern and a renderer for its match. The first that matches wins.
const createTagRenderer = (tag) => (match, rules) =>
  createElement(tag, {}, renderInline(match[1], rules));
const STYLE_RULES = [
  [/\\([^\p{L}\p{N}\s])/uy, (match) => match[1]],
  [/(``?)(?!`)(.*?[^`])\1(?!`)/sy, (match) => createElement("code", {}, match[2])],
  [/\|\|((?:\\.|[^\\])+?)\|\|/sy, (match, rules) => renderSpoiler(renderInline(match[1], rules))],
  [/\*\*((?:\\.|[^\\])+?)\*\*(?!\*)/sy, createTagRenderer("strong")],
  [/__((?:\\.|[^\\])+?)__(?!_)/sy, createTagRenderer("u")],
  [/\*(?=\S)((?:\\.|\*\*|[^\\*])+?)(?<!\s)\*(?!\*)/sy, createTagRenderer("em")],
  [/(?<![\p{L}\p{N}])_((?:\\.|__|[^\\_])+?)_(?![\p{L}\p{N}_])/suy, createTagRenderer("em")],
  [/~~((?:\\.|[^\\])+?)~~/sy, createTagRenderer("s")],
];
const INLINE_RULES = [
  ...STYLE_RULES,
  [
    /<@!?(\d+)>/y,
    (match) => createElement("span.mention", {}, `@${findUser(match[1])?.name ?? "unknown"}`),
  ],
  [
    /<@&(\d+)>/y,
    (match) => createElement("span.mention", {}, `@${findRole(match[1])?.name ?? "unknown"}`),
  ],
  [/<#(\d+)>/y, (match) => renderChannelMention(match[1])],
  [/<\/([^:<>]+):\d+>/y, (match) => createElement("span.mention", {}, `/${match[1]}`)],
  [/<t:(-?\d{1,12})(?::([tTdDfFsSR]))?>/y, (match) => renderTimestamp(Number(match[1]), match[2])],
  [
    /\[([^[\]\n]+)\]\(<?(https?:\/\/[^\s<>)]+)>?\)/y,
    (match) => renderLink(match[2], "a", renderInline(match[1], STYLE_RULES)),
  ],
  [/<(https?:\/\/[^\s<>]+)>/y, (match) => renderBareLink(match[1])],
  [/https?:\/\/[^\s<]*[^\s<.,:;!?"')\]]/y, (match) => renderBareLink(match[0])],
];
// Matches up to the next character at which a rule could begin.
const PLAIN_TEXT_PATTERN = /.(?:(?!https?:)[^\\`|*_~<[])*/sy;

function matchAt(pattern, text, index) {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

function renderInline(text, rules = INLINE_RULES) {
  const nodes = [];
  for (let index = 0; index < text.length;) {
    const [pattern, renderMatch] = rules.find(([rule]) => matchAt(rule, text, index)) ?? [
      PLAIN_TEXT_PATTERN,
    ];
    const match = matchAt(pattern, text, index);
    nodes.push(renderMatch ? renderMatch(match, rules) : match[0]);
    index += match[0].length;
  }
  return nodes;
}

/** Render text styles but no mentions or links, as Discord does in a title. */
export const renderInlineStyles = (text) => renderInline(text, STYLE_RULES);

const CODE_FENCE_PATTERN = /```(?:[\w+-]*\n)?(.+?)\n?```\n?/s;
const LIST_ITEM_PATTERN = /^( *)(?:[-*]|(\d{1,9})\.) +(\S.*)/;
const QUOTE_PATTERN = /^>(?: |$)/;

export function renderMarkdown(text) {
  // Splitting on a pattern with one group leaves the code at the odd indices.
  return text
    .split(CODE_FENCE_PATTERN)
    .flatMap((part, index) =>
      index % 2 ? createElement("pre", {}, part) : renderBlocks(part.split("\n")),
    );
}

function takeWhile(lines, predicate) {
  const end = lines.findIndex((line) => !predicate(line));
  return lines.splice(0, end < 0 ? lines.length : end);
}

function renderBlocks(lines, inQuote = false) {
  const nodes = [];
  let paragraph = [];
  const flushParagraph = () => {
    if (paragraph.length) {
      nodes.push(createElement("p", {}, renderInline(`${paragraph.join("\n")}\n`)));
    }
    paragraph = [];
  };
  if (lines.at(-1) === "") lines.pop();
  while (lines.length) {
    const node = consumeBlock(lines, inQuote);
    if (node) {
      flushParagraph();
      nodes.push(node);
    } else {
      paragraph.push(lines.shift());
    }
  }
  flushParagraph();
  return nodes;
}

/** Remove the first block from `lines` and return its node. Return null for paragraph text. */
function consumeBlock(lines, inQuote) {
  if (!inQuote && lines[0].startsWith(">>> ")) {
    lines[0] = lines[0].slice(4);
    return createElement("blockquote", {}, renderBlocks(lines.splice(0), true));
  }
  if (!inQuote && lines[0].startsWith("> ")) {
    const quotedLines = takeWhile(lines, (line) => QUOTE_PATTERN.test(line)).map((line) =>
      line.slice(2),
    );
    return createElement("blockquote", {}, renderBlocks(quotedLines, true));
  }
  const heading = /^(#{1,3}|-#) +(\S.*)/.exec(lines[0]);
  if (heading) {
    lines.shift();
    const selector = heading[1] === "-#" ? "p.subtext" : `h${heading[1].length + 2}`;
    return createElement(selector, {}, renderInline(heading[2]));
  }
  const items = takeWhile(lines, (line) => LIST_ITEM_PATTERN.test(line)).map((line) =>
    LIST_ITEM_PATTERN.exec(line),
  );
  return items.length ? createElement("div", {}, renderLists(items)) : null;
}

function renderLists(items) {
  const nodes = [];
  while (items.length) {
    const [, indent, number, text] = items.shift();
    const tag = number ? "ol" : "ul";
    if (nodes.at(-1)?.localName !== tag) nodes.push(createElement(tag, { start: number }));
    const nestedItems = takeWhile(items, (item) => item[1].length > indent.length);
    nodes.at(-1).append(createElement("li", {}, renderInline(text), renderLists(nestedItems)));
  }
  return nodes;
}
