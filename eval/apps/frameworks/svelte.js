import { mount } from "svelte";
import PackingList from "./PackingList.svelte";

mount(PackingList, { target: document.querySelector("main") });
