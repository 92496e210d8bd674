// Rendering of embeds.

import { MAX_EMBED_IMAGE_WIDTH, MAX_THUMBNAIL_WIDTH, renderAttachment } from "./attachments.js";
import { createElement } from "./dom.js";
import { renderLink, renderMarkdown, renderInlineStyles } from "./markdown.js";
import { formatShortTime } from "./time.js";

const findImageFile = (image, files) =>
  files.find((file) => image?.url === `attachment://${file.name}`);

/** Return the `files` that no embed references. Discord shows them below the text. */
export function listUnembeddedFiles({ embeds, files }) {
  const images = embeds.flatMap((embed) => [embed.image, embed.thumbnail]);
  return files.filter((file) => !images.some((image) => findImageFile(image, [file])));
}

function renderImage(image, files, maxWidth) {
  if (!image?.url) return null;
  const file = findImageFile(image, files);
  return file
    ? renderAttachment(file, maxWidth)
    : createElement("p.subtext", {}, `Picture not available: ${image.url}`);
}

function renderField({ name, value, inline }) {
  return createElement(
    inline ? "div.field.inline" : "div.field",
    {},
    createElement("div.field-name", {}, renderInlineStyles(name)),
    createElement("div.text", {}, renderMarkdown(value)),
  );
}

export function renderEmbed(data, files) {
  const title = data.title && renderInlineStyles(data.title);
  const footer = [
    data.footer?.text,
    data.timestamp && formatShortTime(Date.parse(data.timestamp) / 1000),
  ]
    .filter(Boolean)
    .join(" • ");
  const thumbnail = renderImage(data.thumbnail, files, MAX_THUMBNAIL_WIDTH);
  const node = createElement(
    "div.embed",
    {},
    thumbnail && createElement("div.thumbnail", {}, thumbnail),
    data.author && createElement("div.field-name", {}, data.author.name),
    title &&
      createElement("div.embed-title", {}, data.url ? renderLink(data.url, "a", title) : title),
    data.description && createElement("div.text", {}, renderMarkdown(data.description)),
    data.fields?.length > 0 && createElement("div.fields", {}, data.fields.map(renderField)),
    renderImage(data.image, files, MAX_EMBED_IMAGE_WIDTH),
    footer && createElement("div.embed-footer", {}, footer),
  );
  // Discord narrows the whole embed to its image's width.
  node.classList.toggle("with-image", Boolean(data.image));
  if (data.color) node.style.borderLeftColor = `#${data.color.toString(16).padStart(6, "0")}`;
  return node;
}
