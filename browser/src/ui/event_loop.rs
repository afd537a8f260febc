//! Runs eframe in an event loop of our own, to see the system's events before egui does.

use eframe::{AppCreator, EframeWinitApplication, NativeOptions, UserEvent};
use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, ElementState, StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::WindowId;

pub fn run(options: NativeOptions, create: AppCreator<'_>) -> anyhow::Result<()> {
    let event_loop = EventLoop::<UserEvent>::with_user_event().build()?;
    let mut filter =
        Filter { app: eframe::create_native("hermes-browser", options, create, &event_loop), has_focus: false };
    Ok(event_loop.run_app(&mut filter)?)
}

struct Filter<'a> {
    app: EframeWinitApplication<'a>,
    has_focus: bool,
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
            WindowEvent::Focused(has_focus) => self.has_focus = has_focus,
            WindowEvent::MouseInput { state: ElementState::Pressed, .. } if !self.has_focus => {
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
