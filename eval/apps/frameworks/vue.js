import { createApp, ref, shallowRef } from "vue/dist/vue.esm-browser.prod.js";
import * as list from "./list.js";

createApp({
  setup: () => ({ ...list, items: shallowRef([]), name: ref(""), filter: ref("All"), renaming: shallowRef(null) }),
  template: `
    <form @submit.prevent="items = added(items, name); name = ''"><input aria-label="Thing to pack" v-model="name"></form>
    <select aria-label="Show" v-model="filter"><option>All</option><option>Unpacked</option></select>
    <TransitionGroup tag="ul">
      <li v-for="item in shown(items, filter)" :key="item.name">
        <input v-if="item === renaming" aria-label="New name" :value="item.name"
          @change="items = changed(items, item, { name: $event.target.value })">
        <template v-else>
          <input type="checkbox" :aria-label="'Packed ' + item.name" :checked="item.packed"
            @change="items = changed(items, item, { packed: $event.target.checked })">
          <button @dblclick="renaming = item">{{ item.name }}</button>
        </template>
      </li>
    </TransitionGroup>
    <p>{{ unpacked(items).length }} to go</p>
    <button @click="items = cleared(items)">Put packed away</button>`,
}).mount("main");
