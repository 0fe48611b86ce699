// The API's names, as words for people.

/** Such as "paused" for "TABLE_STATUS_PAUSED". */
export function statusWord(status = "") {
  return status.slice(status.lastIndexOf("_") + 1).toLowerCase();
}

/** @param {string} text */
export function capitalise(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
