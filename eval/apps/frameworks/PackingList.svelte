<script>
  import { slide } from "svelte/transition";
  import { added, changed, cleared, shown, unpacked } from "./list.js";

  let items = $state.raw([]);
  let renaming = $state.raw(null);
  let name = $state("");
  let filter = $state("All");

  /** @param {SubmitEvent} event */
  function add(event) {
    event.preventDefault();
    items = added(items, name);
    name = "";
  }
</script>

<form onsubmit={add}><input aria-label="Thing to pack" bind:value={name}></form>
<select aria-label="Show" bind:value={filter}><option>All</option><option>Unpacked</option></select>
<ul>
  {#each shown(items, filter) as item (item.name)}
    <li transition:slide={ { duration: 150 } }>
      {#if item === renaming}
        <input aria-label="New name" value={item.name}
          onchange={(event) => (items = changed(items, item, { name: event.target.value }))}>
      {:else}
        <input type="checkbox" aria-label="Packed {item.name}" checked={item.packed}
          onchange={(event) => (items = changed(items, item, { packed: event.target.checked }))}>
        <button ondblclick={() => (renaming = item)}>{item.name}</button>
      {/if}
    </li>
  {/each}
</ul>
<p>{unpacked(items).length} to go</p>
<button onclick={() => (items = cleared(items))}>Put packed away</button>
