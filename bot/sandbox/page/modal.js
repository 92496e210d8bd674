// Rendering and submission of the bot's modals.

import { trackBusy, encodeUpload } from "./api.js";
import { createElement, showDialog } from "./dom.js";
import { renderMarkdown } from "./markdown.js";
import { STRING_SELECT, Select, USER_SELECT } from "./select.js";
import { state } from "./state.js";

const TEXT_INPUT = 4;
const TEXT_DISPLAY = 10;
const FILE_UPLOAD = 19;
const RADIO_GROUP = 21;
const CHECKBOX = 23;
const PARAGRAPH = 2;

// Each factory returns a control: `{node, submissionKey, readValue}`.

function createTextInput(data) {
  const node = createElement(data.style === PARAGRAPH ? "textarea" : "input", {
    required: data.required !== false,
    placeholder: data.placeholder,
    minlength: data.min_length,
    maxlength: data.max_length,
  });
  node.value = data.value ?? "";
  return { node, submissionKey: "values", readValue: () => node.value };
}

function createSelect(data) {
  const menu = new Select(data);
  const submissionKey = data.type === USER_SELECT ? "users" : "values";
  return { node: menu.node, submissionKey, readValue: () => menu.values };
}

function createFileUpload(data) {
  const required = data.required !== false;
  const node = createElement("input", { type: "file", required, multiple: data.max_values > 1 });
  const readValue = () =>
    Promise.all([...node.files].map((file) => encodeUpload(file, state.uploadMib)));
  return { node, submissionKey: "files", readValue };
}

function createCheckbox(data) {
  const node = createElement("input", { type: "checkbox", checked: Boolean(data.default) });
  return { node, submissionKey: "values", readValue: () => node.checked };
}

function createRadioGroup(data) {
  const choices = data.options.map(({ label, value }) =>
    createElement(
      "label",
      {},
      createElement("input", { type: "radio", name: data.custom_id, value }),
      ` ${label} `,
    ),
  );
  const node = createElement("div", { role: "radiogroup" }, choices);
  return { node, submissionKey: "values", readValue: () => node.querySelector(":checked")?.value };
}

const CONTROL_FACTORIES = {
  [RADIO_GROUP]: createRadioGroup,
  [TEXT_INPUT]: createTextInput,
  [STRING_SELECT]: createSelect,
  [USER_SELECT]: createSelect,
  [FILE_UPLOAD]: createFileUpload,
  [CHECKBOX]: createCheckbox,
};

function createField(wrapper) {
  if (wrapper.type === TEXT_DISPLAY) {
    return { node: createElement("div.text", {}, renderMarkdown(wrapper.content)) };
  }
  // `wrapper` is a label component, or an action row whose text input has its own label.
  const data = wrapper.component ?? wrapper.components[0];
  const label = wrapper.label ?? data.label;
  if (!CONTROL_FACTORIES[data.type]) {
    return {
      node: createElement(
        "p.problem",
        {},
        `The sandbox cannot draw “${label}” (type ${data.type}).`,
      ),
    };
  }
  const control = CONTROL_FACTORIES[data.type](data);
  const required = data.type !== CHECKBOX && data.required !== false;
  control.node.ariaLabel = label;
  const node = createElement(
    "div.question",
    { "data-label": label },
    createElement(required ? "strong.required" : "strong", {}, label),
    wrapper.description && createElement("small", {}, wrapper.description),
    control.node,
  );
  return { ...control, node, label, required, id: data.custom_id };
}

async function readFields(fields) {
  const submission = { values: {}, users: {}, files: {} };
  const inputFields = fields.filter((field) => field.readValue);
  for (const { id, submissionKey, readValue, label, required } of inputFields) {
    submission[submissionKey][id] = await readValue();
    if (required && (submission[submissionKey][id] ?? "").length === 0) {
      throw new Error(`“${label}” is required.`);
    }
  }
  return submission;
}

/** Show `modal`. If `sendAction` rejects, the modal stays open and shows the error. */
export function showModal(modal, sendAction) {
  const fields = modal.components.map(createField);
  const errorNode = createElement("p.problem", { role: "alert" });
  const submitButton = createElement("button.button.primary", { type: "submit" }, "Submit");
  const cancelButton = createElement(
    "button.button",
    { type: "button", onclick: () => dialog.close() },
    "Cancel",
  );

  async function submitForm() {
    submitButton.disabled = true;
    try {
      await sendAction({ kind: "submit", modal: modal.number, ...(await readFields(fields)) });
      dialog.close();
    } catch (error) {
      errorNode.textContent = error.message;
      submitButton.disabled = false;
    }
  }

  const onsubmit = (event) => {
    event.preventDefault();
    trackBusy(submitForm());
  };
  const form = createElement(
    "form",
    { onsubmit },
    createElement("h2", {}, modal.title),
    fields.map((field) => field.node),
    errorNode,
    createElement("footer", {}, cancelButton, submitButton),
  );
  const dialog = createElement("dialog.modal", { "aria-label": modal.title }, form);
  showDialog(dialog);
}
