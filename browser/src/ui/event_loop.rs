//! Runs eframe in an event loop of our own, to see the system's events before egui does.

use eframe::{AppCreator, EframeWinitApplication, NativeOptions, UserEvent};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, ElementState, StartCause, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{Key, NamedKey};
use winit::platform::run_on_demand::EventLoopExtRunOnDemand;
use winit::window::WindowId;

/// A process can make only one, so it is kept from one window to the next.
#[derive(Default)]
pub struct EventLoop(Option<winit::event_loop::EventLoop<UserEvent>>);

impl EventLoop {
    pub fn run(&mut self, options: NativeOptions, create: AppCreator<'_>) -> anyhow::Result<()> {
        let event_loop = match &mut self.0 {
            Some(event_loop) => event_loop,
            None if !crate::platform::has_display() => anyhow::bail!("no display answers"),
            empty => empty.insert(winit::event_loop::EventLoop::with_user_event().build()?),
        };
        let app = eframe::create_native("hermes-browser", options, create, event_loop);
        Ok(event_loop.run_app_on_demand(&mut Filter { app, focused: None })?)
    }
}

struct Filter<'a> {
    app: EframeWinitApplication<'a>,
    focused: Option<WindowId>,
}

impl ApplicationHandler<UserEvent> for Filter<'_> {
    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, mut event: WindowEvent) {
        // Auto-typers and barcode scanners end a line with the Linefeed key, which egui would drop.
        if let WindowEvent::KeyboardInput { event: key, .. } = &mut event
            && key.logical_key.to_text() == Some("\n")
        {
            key.logical_key = Key::Named(NamedKey::Enter);
        }
        match event {
            WindowEvent::Focused(true) => self.focused = Some(window),
            WindowEvent::Focused(false) => drop(self.focused.take_if(|focused| *focused == window)),
            WindowEvent::MouseInput { state: ElementState::Pressed, .. } if self.focused != Some(window) => {
                crate::platform::take_keyboard(event_loop, window)
            }
            _ => {}
        }
        self.app.window_event(event_loop, window, event);
    }

    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.app.resumed(event_loop);
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        self.app.new_events(event_loop, cause);
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, event: UserEvent) {
        self.app.user_event(event_loop, event);
    }

    fn device_event(&mut self, event_loop: &ActiveEventLoop, device: DeviceId, event: DeviceEvent) {
        self.app.device_event(event_loop, device, event);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.app.about_to_wait(event_loop);
    }

    fn suspended(&mut self, event_loop: &ActiveEventLoop) {
        self.app.suspended(event_loop);
    }

    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        self.app.exiting(event_loop);
    }
}
