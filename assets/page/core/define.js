/** @type {(owner: object, name: string) => boolean} */
export const lacks = (owner, name) => !(name in owner);

/**
 * Gives `owner` each of `members` that it lacks, as replaceable as a native member.
 * @template {object} T
 * @param {T} owner
 * @param {object & ThisType<T>} members
 */
export function defineMissing(owner, members) {
  for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(members))) {
    if (lacks(owner, name)) Object.defineProperty(owner, name, descriptor);
  }
}
