// Rendering of image and file attachments.

import { createElement, showDialog } from "./dom.js";

// Discord's maximum display widths, in pixels.
const MAX_IMAGE_WIDTH = 550;
export const MAX_EMBED_IMAGE_WIDTH = 400;
export const MAX_THUMBNAIL_WIDTH = 80;

export function renderAttachment(file, maxWidth = MAX_IMAGE_WIDTH) {
  if (!file.size) {
    const sizeText =
      file.bytes < 1024 ? `${file.bytes} bytes` : `${Math.round(file.bytes / 1024)} KB`;
    const downloadLink = createElement("a", { href: file.url, download: file.name }, file.name);
    return createElement("div.file", {}, downloadLink, createElement("small", {}, sizeText));
  }
  const [width, height] = file.size;
  const scale = Math.min(1, maxWidth / width);
  // An explicit width and height prevent a layout shift when the image loads.
  const image = createElement("img", {
    loading: "lazy",
    decoding: "async",
    width: Math.round(width * scale),
    height: Math.round(height * scale),
    alt: file.alt ?? file.name,
    src: file.url,
  });
  return createElement(
    "button.picture",
    { title: file.alt, onclick: () => showLightbox(file) },
    image,
  );
}

function showLightbox(file) {
  const originalLink = createElement(
    "a",
    { href: file.url, target: "_blank" },
    "Open in a new tab",
  );
  const dialog = createElement(
    "dialog.lightbox",
    { onclick: () => dialog.close() },
    createElement("img", { src: file.url, alt: file.alt ?? file.name }),
    createElement("p", {}, file.alt ?? file.name, " · ", originalLink),
  );
  showDialog(dialog);
}
