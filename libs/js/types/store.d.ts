export type TextStorage = {
    getItem: (key: string) => string | null;
    setItem: (key: string, value: string) => void;
};
/**
 * Somewhere to keep text, as `sessionStorage` and `localStorage` are.
 * @typedef {object} TextStorage
 * @property {(key: string) => string | null} getItem
 * @property {(key: string, value: string) => void} setItem
 */
/** It caches nothing, since several clients may share the storage. */
export declare class Store {
    #private;
    /**
     * @param {TextStorage} storage
     * @param {string} prefix
     */
    constructor(storage: TextStorage, prefix: string);
    /** @param {string[]} names */
    within(...names: string[]): Store;
    /**
     * @template Value
     * @param {string} name
     * @param {Value} absent
     * @returns {Value}
     */
    read<Value>(name: string, absent: Value): Value;
    /**
     * @param {string} name
     * @param {unknown} value
     */
    write(name: string, value: unknown): void;
}
/** @returns {TextStorage} */
export declare function storageInMemory(): TextStorage;
