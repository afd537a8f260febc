import { useState } from "react";
import { createRoot } from "react-dom/client";
import { added, changed, cleared, shown, unpacked } from "./list.js";

/** @param {{ item: import("./list.js").Item, onChange: (change: object) => void }} props */
function Row({ item, onChange }) {
  const [isRenaming, setRenaming] = useState(false);
  if (isRenaming) {
    return (
      <form action={(data) => onChange({ name: data.get("name") })}>
        <input name="name" aria-label="New name" defaultValue={item.name} ref={(field) => field?.select()} />
      </form>
    );
  }
  return (
    <>
      <input
        type="checkbox"
        aria-label={`Packed ${item.name}`}
        checked={item.packed}
        onChange={(event) => onChange({ packed: event.target.checked })}
      />
      <button type="button" onDoubleClick={() => setRenaming(true)}>
        {item.name}
      </button>
    </>
  );
}

function PackingList() {
  const [items, setItems] = useState([]);
  const [name, setName] = useState("");
  const [filter, setFilter] = useState("All");
  const add = () => {
    setItems(added(items, name));
    setName("");
  };
  return (
    <>
      <form action={add}>
        <input aria-label="Thing to pack" value={name} onChange={(event) => setName(event.target.value)} />
      </form>
      <select aria-label="Show" value={filter} onChange={(event) => setFilter(event.target.value)}>
        <option>All</option>
        <option>Unpacked</option>
      </select>
      <ul>
        {shown(items, filter).map((item) => (
          <li key={item.name}>
            <Row item={item} onChange={(change) => setItems(changed(items, item, change))} />
          </li>
        ))}
      </ul>
      <p>{unpacked(items).length} to go</p>
      <button type="button" onClick={() => setItems(cleared(items))}>
        Put packed away
      </button>
    </>
  );
}

createRoot(document.querySelector("main")).render(<PackingList />);
