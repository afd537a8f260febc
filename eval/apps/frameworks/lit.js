import { html, LitElement } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { added, changed, cleared, shown, unpacked } from "./list.js";

class PackingList extends LitElement {
  static properties = { items: { state: true }, filter: { state: true }, renaming: { state: true } };

  constructor() {
    super();
    this.items = [];
    this.filter = "All";
  }

  /** @param {SubmitEvent} event */
  add(event) {
    event.preventDefault();
    this.items = added(this.items, new FormData(event.target).get("name"));
    event.target.reset();
  }

  /** @param {import("./list.js").Item} item */
  row(item) {
    const change = (change) => (this.items = changed(this.items, item, change));
    if (item === this.renaming) {
      return html`<input aria-label="New name" .value=${item.name} @change=${(event) => change({ name: event.target.value })}>`;
    }
    return html`
      <input type="checkbox" aria-label="Packed ${item.name}" .checked=${item.packed}
        @change=${(event) => change({ packed: event.target.checked })}>
      <button @dblclick=${() => (this.renaming = item)}>${item.name}</button>`;
  }

  render() {
    const rows = repeat(
      shown(this.items, this.filter),
      (item) => item.name,
      (item) => html`<li>${this.row(item)}</li>`,
    );
    return html`
      <form @submit=${this.add}><input name="name" aria-label="Thing to pack"></form>
      <select aria-label="Show" @change=${(event) => (this.filter = event.target.value)}>
        <option>All</option><option>Unpacked</option>
      </select>
      <ul>${rows}</ul>
      <p>${unpacked(this.items).length} to go</p>
      <button @click=${() => (this.items = cleared(this.items))}>Put packed away</button>`;
  }
}

customElements.define("packing-list", PackingList);
