// The client for the sandbox server's API.

let pendingCount = 0;

/** Set `aria-busy` on the page until `promise` settles, and return its result. */
export async function trackBusy(promise) {
  pendingCount += 1;
  document.body.ariaBusy = "true";
  try {
    return await promise;
  } finally {
    pendingCount -= 1;
    document.body.ariaBusy = String(pendingCount > 0);
  }
}

export class DisconnectedError extends Error {}

export async function callApi(endpoint, body = {}) {
  let response;
  try {
    response = await fetch(`api/${endpoint}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });
  } catch {
    throw new DisconnectedError(
      "The sandbox has stopped. Start it again and open its new address.",
    );
  }
  if (response.ok) return response.json();
  if (response.status === 403) {
    throw new DisconnectedError("The sandbox was restarted. Open the new address that it printed.");
  }
  const errorBody = await response.json().catch(() => ({}));
  throw new Error(errorBody.error ?? `The sandbox failed with status ${response.status}.`);
}

/** Resolve to `{name, data}`, with `file` in base64. Reject if it exceeds `limitMib`. */
export function encodeUpload(file, limitMib) {
  return new Promise((resolve, reject) => {
    if (file.size > limitMib * 2 ** 20) {
      throw new Error(`${file.name} is over Discord's limit of ${limitMib} MiB.`);
    }
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, data: reader.result.split(",")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsDataURL(file);
  });
}
