use super::*;

/// `pets()` gives the store, `done` a request's result, and `walk` what a callback makes of each step of a cursor.
const PETS: &str = "<script>
    const done = (request) => new Promise((resolve) => { request.onsuccess = () => resolve(request.result) });
    const opening = indexedDB.open('zoo', 1);
    opening.onupgradeneeded = () => {
      const store = opening.result.createObjectStore('pets', { keyPath: 'id' });
      store.createIndex('name', 'name');
      store.createIndex('tags', 'tags', { multiEntry: true });
      [{ id: 1, name: 'c', tags: ['x', 'y', 'x'] }, { id: 2, name: 'a', tags: ['y', {}] }, { id: 3, name: 'b' },
        { id: 4, name: 'a' }, { id: 5 }].forEach((pet) => store.add(pet));
    };
    const database = done(opening);
    const pets = async () => (await database).transaction('pets', 'readwrite').objectStore('pets');
    const walk = (request, step) => new Promise((resolve) => {
      const seen = [];
      request.onsuccess = () => {
        if (!request.result) return resolve(seen);
        seen.push(step(request.result));
        request.result.continue();
      };
    })</script>";

#[test]
fn an_index_is_read_in_its_own_order() {
    let env = TestEnv::default();
    // The second time, the indexes are those of a database that was already stored.
    let browser = env.show(PETS);
    browser.eval("database.then(() => 0)");
    browser.call("history", json!({"action": "reload"})).ok();
    let key = "(cursor) => cursor.key + cursor.primaryKey";
    for (code, expected) in [
        ("done(name.get('b'))".to_owned(), json!({"id": 3, "name": "b"})),
        ("done(name.get('z'))".to_owned(), json!(null)),
        ("done(name.getKey('a'))".to_owned(), json!(2)),
        ("done(name.count())".to_owned(), json!(4)),
        ("done(name.getAllKeys(IDBKeyRange.bound('a', 'c'), 3))".to_owned(), json!([2, 4, 3])),
        ("done(name.getAll('b'))".to_owned(), json!([{"id": 3, "name": "b"}])),
        (format!("walk(name.openCursor(), {key})"), json!(["a2", "a4", "b3", "c1"])),
        (format!("walk(name.openKeyCursor(null, 'prevunique'), {key})"), json!(["c1", "b3", "a2"])),
        (format!("walk(store.index('tags').openCursor(), {key})"), json!(["x1", "y1", "y2"])),
    ] {
        let value = browser.eval(&format!("const store = await pets(), name = store.index('name'); return {code}"));
        assert_eq!(value, expected, "{code}");
    }
}

#[test]
fn a_cursor_updates_and_deletes() {
    let env = TestEnv::default();
    let browser = env.show(PETS);
    let names = browser.eval(
        "const store = await pets();
        await walk(store.index('name').openCursor(IDBKeyRange.upperBound('b')), (cursor) => {
          if (cursor.key === 'b') cursor.delete();
          else cursor.update({ id: cursor.primaryKey, name: 'z' });
        });
        return walk(store.openCursor(), (cursor) => cursor.key + (cursor.value.name ?? ''))",
    );
    assert_eq!(names, json!(["1c", "2z", "4z", "5"]));
    let moved = "walk((await pets()).openCursor(1), (cursor) => {
        try { cursor.update({ id: 9 }) } catch (error) { return error.name } })";
    assert_eq!(browser.eval(moved), json!(["DataError"]));
}

#[test]
fn a_reload_in_mid_transaction_blocks_nothing() {
    let env = TestEnv::default();
    let browser = env.show(PETS);
    browser
        .eval("const store = await pets(); (function write() { store.put({ id: 6 }).onsuccess = write })(); return 0");
    browser.call("history", json!({"action": "reload"})).ok();
    assert_eq!(browser.eval("done((await pets()).put({ id: 7 }))"), 7);
}

#[test]
fn an_abort_takes_back_every_write() {
    let env = TestEnv::default();
    let browser = env.show(PETS);
    let seen = browser.eval(
        "const store = await pets();
        store.put({ id: 1, name: 'changed' });
        store.delete(2);
        await done(store.add({ id: 6 }));
        await done(store.clear());
        const pending = store.add({ id: 7 });
        store.transaction.abort();
        await new Promise((resolve) => { store.transaction.onabort = resolve });
        return [pending.error.name, await walk((await pets()).openCursor(), ({ key, value }) => key + (value.name ?? ''))]",
    );
    assert_eq!(seen, json!(["AbortError", ["1c", "2a", "3b", "4a", "5"]]));
}

#[test]
fn unique_indexes_and_generated_keys_hold() {
    let env = TestEnv::default();
    let browser = env.show(&format!(
        "{PETS}<script>
        const outcome = (request) => new Promise((resolve) => {{
          request.onsuccess = () => resolve(request.result ?? 'done');
          request.onerror = (event) => {{ event.preventDefault(); resolve(request.error.name) }};
        }});
        const making = indexedDB.open('club', 1);
        making.onupgradeneeded = () => making.result
          .createObjectStore('members', {{ keyPath: 'id', autoIncrement: true }})
          .createIndex('mail', 'mail', {{ unique: true }});
        const club = done(making);
        const members = async () => (await club).transaction('members', 'readwrite').objectStore('members');
        </script>"
    ));
    let concurrent = "Promise.all(['a', 'b', 'a'].map(async (mail) => outcome((await members()).add({ mail }))))";
    assert_eq!(browser.eval(concurrent), json!([1, 2, "ConstraintError"]));
    let in_order = "const store = await members();
        return Promise.all([store.put({ id: 1, mail: 'a' }), store.put({ id: 2, mail: 'a' }), store.delete(1),
          store.put({ id: 2, mail: 'a' }), store.put({ id: 9, mail: 'b' }), store.getAll()].map(outcome))";
    let kept = json!([{"id": 2, "mail": "a"}, {"id": 9, "mail": "b"}]);
    assert_eq!(browser.eval(in_order), json!([1, "ConstraintError", "done", 2, 9, kept]));
    let over_duplicates = "(await database).close();
        const upgrade = indexedDB.open('zoo', 2);
        upgrade.onupgradeneeded = () => upgrade.transaction.objectStore('pets').createIndex('one', 'name', { unique: true });
        return outcome(upgrade)";
    assert_eq!(browser.eval(over_duplicates), "AbortError");
}

#[test]
fn a_request_names_its_source() {
    let env = TestEnv::default();
    let browser = env.show(PETS);
    let sources = "const store = await pets(), index = store.index('name'), cursor = await done(index.openCursor());
        return [store.get(1).source === store, index.get('a').source === index, cursor.delete().source === cursor]";
    assert_eq!(browser.eval(sources), json!([true, true, true]));
}

#[test]
fn a_storage_event_crosses_frames() {
    let env = TestEnv::default();
    env.site.route("/inner", Answer::page("Inner"));
    let browser = env.show("<iframe></iframe><iframe srcdoc=Inner></iframe><iframe src=/inner></iframe>");
    let code =
        "const heard = (target) => new Promise((resolve) => { target.onstorage = (event) => resolve(event.key) });
        localStorage.outer = 1;
        const keys = await Promise.all([0, 1, 2].map((at) => heard(frames[at]))), outward = heard(window);
        frames[1].localStorage.inner = 1;
        return [...keys, await outward]";
    assert_eq!(browser.eval(code), json!(["outer", "outer", "outer", "inner"]));
}
