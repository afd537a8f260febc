use super::*;

#[test]
fn an_animation_finishes_fills_and_can_be_cancelled() {
    let env = TestEnv::default();
    let browser = show(&env, "<p>a");
    let code = "const part = document.querySelector('p'), opacity = () => getComputedStyle(part).opacity;
        const fade = part.animate([{opacity: 1}, {opacity: 0.5}], {duration: 20, fill: 'forwards'});
        const seen = [fade.playState];
        await new Promise((done) => { fade.onfinish = done });
        seen.push((await fade.finished).playState, opacity());
        fade.cancel();
        const spin = part.animate({opacity: [0, 1]}, {duration: 1, iterations: Infinity}), ending = spin.finished;
        spin.cancel();
        return [...seen, opacity(), await ending.catch((error) => error.name)]";
    assert_eq!(browser.eval(code), json!(["running", "finished", "0.5", "1", "AbortError"]));
}

#[test]
fn an_animation_gives_the_values_between_its_keyframes() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        "<p id=box style='width: 100px; --far: 300px; transition: width 9s'></p><script>
        function widthAt(time, keyframes, options = {}) {
          const animation = box.animate(keyframes, { duration: 1000, ...options });
          animation.pause();
          animation.currentTime = time;
          const width = box.offsetWidth;
          animation.cancel();
          return width;
        }</script>",
    );
    assert_values(
        &browser,
        &[
            ("widthAt(250, { width: ['0px', '200px'] })", json!(50)),
            ("widthAt(500, { width: 'var(--far)' })", json!(200)),
            ("widthAt(600, [{ width: '0px' }, { width: '10em', offset: 0.2 }, { width: '0px' }])", json!(100)),
            ("widthAt(700, { width: ['0px', '200px'] }, { easing: 'steps(2)' })", json!(100)),
            ("widthAt(1250, { width: ['0px', '200px'] }, { iterations: 2, direction: 'alternate' })", json!(150)),
            ("widthAt(500, { width: ['0px', '40px'] }, { composite: 'add' })", json!(120)),
            ("widthAt(50, { width: ['7px', '9px'] }, { delay: 99 })", json!(100)),
            ("widthAt(50, { width: ['7px', '9px'] }, { delay: 99, fill: 'backwards' })", json!(7)),
            ("[box.offsetWidth, box.style.width, document.getAnimations().length]", json!([100, "100px", 0])),
        ],
    );
}

#[test]
fn an_animation_runs_by_itself_and_is_drawn() {
    let env = TestEnv::default();
    let browser = show(&env, "<div id=box style='height: 20px; background: red'></div>");
    let code = "const slow = box.animate({ marginLeft: ['0px', '9000px'] }, 900000);
        while (!parseFloat(style(box, 'margin-left'))) await new Promise(requestAnimationFrame);
        slow.reverse();
        await slow.finished;
        const [red, blue] = ['red', 'blue'].map((background) => box.animate({ background }, { duration: 9, fill: 'forwards' }));
        await blue.finished;
        return [red.replaceState, box.getAnimations()[0] === blue]"
    ;
    assert_eq!(browser.eval(code), json!(["removed", true]));
    browser.eval("document.body.append(box)");
    assert_colors(&browser, &[((300, 10), BLUE)]);
}

#[test]
fn an_action_waits_for_the_animation_that_it_started() {
    let env = TestEnv::default();
    let browser = show(
        &env,
        r#"<button onclick="this.animate({}, 0).onfinish = ({ target }) => {
          target.cancel();
          this.animate({ opacity: 0 }, 300).onfinish = () => this.after('Gone');
        }">Hide</button>"#,
    );
    assert_has(&browser.call("click", json!({"text": "Hide"})).text("changes"), &["Gone"]);
}

/// A box whose animation events are listed in `events`.
const FADING: &str =
    "<style>@keyframes fade { to { opacity: 0.5 } } .plain { color: red }</style><p id=box>a</p><script>
    const events = [];
    for (const type of ['start', 'end', 'cancel']) box.addEventListener('animation' + type, () => events.push(type));
    const play = (animation) => new Promise((done) => { box.onanimationend = done; box.style.animation = animation });
    const frames = async () => { for (let left = 5; left > 0; left--) await new Promise(requestAnimationFrame) };
    </script>";

#[test]
fn an_animation_of_no_length_ends() {
    let env = TestEnv::default();
    let browser = show(&env, FADING);
    let code = "await play('fade 0s forwards'); return [events, style(box, 'opacity')]";
    assert_eq!(browser.eval(code), json!([["start", "end"], "0.5"]));
}

#[test]
fn a_finished_animation_stays_finished() {
    let env = TestEnv::default();
    let browser = show(&env, FADING);
    let code = "await play('fade 10ms forwards');
        await frames();
        box.className = 'plain';
        const seen = [style(box, 'opacity')];
        document.head.appendChild(document.createElement('style')).textContent = 'p { color: blue }';
        await frames();
        box.style.animation = '';
        seen.push(style(box, 'opacity'));
        await frames();
        await play('fade 10ms');
        return [...seen, events]";
    assert_eq!(browser.eval(code), json!(["0.5", "1", ["start", "end", "start", "end"]]));
}

#[test]
fn frames_come_while_nothing_is_drawn() {
    let env = TestEnv::default();
    let times = "(async () => {
      const times = [];
      while (times.length < 5) times.push(await new Promise(requestAnimationFrame));
      return new Set(times).size;
    })()";
    assert_eq!(show(&env, "").eval(times), 5);
}
