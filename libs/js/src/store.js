// Values that are kept as JSON, where a reload does not lose them.

/**
 * Somewhere to keep text, as `sessionStorage` and `localStorage` are.
 * @typedef {object} TextStorage
 * @property {(key: string) => string | null} getItem
 * @property {(key: string, value: string) => void} setItem
 */

/** It caches nothing, since several clients may share the storage. */
export class Store {
  #storage;
  #prefix;

  /**
   * @param {TextStorage} storage
   * @param {string} prefix
   */
  constructor(storage, prefix) {
    this.#storage = storage;
    this.#prefix = prefix;
  }

  /** @param {string[]} names */
  within(...names) {
    return new Store(this.#storage, [this.#prefix, ...names.map(encodeURIComponent)].join("/"));
  }

  /**
   * @template Value
   * @param {string} name
   * @param {Value} absent
   * @returns {Value}
   */
  read(name, absent) {
    const text = this.#storage.getItem(`${this.#prefix}/${name}`);
    return text ? JSON.parse(text) : absent;
  }

  /**
   * @param {string} name
   * @param {unknown} value
   */
  write(name, value) {
    this.#storage.setItem(`${this.#prefix}/${name}`, JSON.stringify(value));
  }
}

/** @returns {TextStorage} */
export function storageInMemory() {
  const texts = new Map();
  return {
    getItem: (key) => texts.get(key) ?? null,
    setItem: (key, value) => texts.set(key, value),
  };
}
