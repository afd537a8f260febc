import "@angular/compiler";
import { Component, signal } from "@angular/core";
import { bootstrapApplication } from "@angular/platform-browser";
import * as list from "./list.js";

class PackingList {
  list = list;
  items = signal([]);
  filter = signal("All");
  renaming = signal(null);
}

Component({
  selector: "packing-list",
  template: `
    <form (submit)="items.set(list.added(items(), field.value)); field.value = ''; $event.preventDefault()">
      <input #field aria-label="Thing to pack">
    </form>
    <select aria-label="Show" (change)="filter.set($event.target.value)">
      <option>All</option><option>Unpacked</option>
    </select>
    <ul>
      @for (item of list.shown(items(), filter()); track item.name) {
        <li>
          @if (item === renaming()) {
            <input aria-label="New name" [value]="item.name"
              (change)="items.set(list.changed(items(), item, { name: $event.target.value }))">
          } @else {
            <input type="checkbox" [attr.aria-label]="'Packed ' + item.name" [checked]="item.packed"
              (change)="items.set(list.changed(items(), item, { packed: $event.target.checked }))">
            <button (dblclick)="renaming.set(item)">{{ item.name }}</button>
          }
        </li>
      }
    </ul>
    <p>{{ list.unpacked(items()).length }} to go</p>
    <button (click)="items.set(list.cleared(items()))">Put packed away</button>`,
})(PackingList);

bootstrapApplication(PackingList);
