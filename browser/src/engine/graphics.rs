//! The OpenGL context that pages are drawn with: the GPU's if there is one, else Mesa's software one.
//!
//! Servo hit-tests all the views of one rendering context as one scene, so a tab can take input in
//! the background only if it has a context to itself. All of those are faces of one real context.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{anyhow, bail};
use dpi::PhysicalSize;
use euclid::default::Size2D;
use gleam::gl::{self, Gl};
use servo::{DeviceIntRect, DevicePixel, RenderingContext, RgbaImage, WebView};
use surfman::{
    Adapter, Connection, Context, ContextAttributeFlags, ContextAttributes, Device, Error, GLApi, GLVersion, Surface,
    SurfaceAccess, SurfaceTexture, SurfaceType,
};

pub struct Graphics {
    device: Device,
    context: RefCell<Context>,
    gleam: Rc<dyn Gl>,
    glow: Arc<glow::Context>,
    /// The size of the one surface, which is remade when a tab of another size is drawn.
    bound: Cell<PhysicalSize<u32>>,
}

/// The renderer's name, or why there is none.
pub fn probe() -> Result<String, String> {
    Graphics::new(false).map(|graphics| graphics.renderer()).map_err(|error| error.to_string())
}

impl Graphics {
    pub fn new(prefer_gpu: bool) -> anyhow::Result<Rc<Self>> {
        if !crate::platform::has_graphics_library() {
            bail!("{} is not installed", crate::platform::GRAPHICS_LIBRARY);
        }
        let connection = Connection::new().map_err(|error| anyhow!("no EGL driver answers ({error:?})"))?;
        let on_gpu = prefer_gpu
            .then(|| connection.create_low_power_adapter().and_then(|adapter| Self::on(&connection, &adapter)).ok())
            .flatten();
        let graphics = on_gpu.map_or_else(
            || connection.create_software_adapter().and_then(|adapter| Self::on(&connection, &adapter)),
            Ok,
        );
        graphics.map(Rc::new).map_err(|error| anyhow!("no OpenGL context can be made ({error:?})"))
    }

    pub fn renderer(&self) -> String {
        self.gleam.get_string(gl::RENDERER)
    }

    fn on(connection: &Connection, adapter: &Adapter) -> Result<Self, Error> {
        let device = connection.create_device(adapter)?;
        let api = connection.gl_api();
        let version = if api == GLApi::GL { GLVersion::new(3, 2) } else { GLVersion::new(3, 0) };
        let flags = ContextAttributeFlags::ALPHA | ContextAttributeFlags::DEPTH | ContextAttributeFlags::STENCIL;
        let context =
            device.create_context(&device.create_context_descriptor(&ContextAttributes { version, flags })?, None)?;
        let address_of = |name: &str| device.get_proc_address(&context, name);
        // SAFETY: the addresses come from the context that was just made, which is current.
        let (gleam, glow) = unsafe {
            let gleam =
                if api == GLApi::GL { gl::GlFns::load_with(address_of) } else { gl::GlesFns::load_with(address_of) };
            (gleam, glow::Context::from_loader_function(address_of))
        };
        let graphics =
            Self { device, context: RefCell::new(context), gleam, glow: Arc::new(glow), bound: Cell::default() };
        graphics.bind(PhysicalSize::new(1, 1))?;
        Ok(graphics)
    }

    /// Makes the surface, at `size`, the target of drawing and reading.
    fn bind(&self, size: PhysicalSize<u32>) -> Result<(), Error> {
        let (device, context) = (&self.device, &mut *self.context.borrow_mut());
        if self.bound.get() != size {
            let size_wanted = Size2D::new(size.width as i32, size.height as i32);
            let surface =
                device.create_surface(context, SurfaceAccess::GPUOnly, SurfaceType::Generic { size: size_wanted })?;
            if let Some(mut old) = device.unbind_surface_from_context(context)? {
                device.destroy_surface(context, &mut old)?;
            }
            device
                .bind_surface_to_context(context, surface)
                .map_err(|(error, mut surface)| device.destroy_surface(context, &mut surface).err().unwrap_or(error))?;
            device.make_context_current(context)?;
            self.bound.set(size);
        }
        let framebuffer = device.context_surface_info(context)?.and_then(|info| info.framebuffer_object);
        self.gleam.bind_framebuffer(gl::FRAMEBUFFER, framebuffer.map_or(0, |framebuffer| framebuffer.0.get()));
        Ok(())
    }
}

impl Drop for Graphics {
    fn drop(&mut self) {
        // surfman panics if a context is dropped undestroyed; nothing can be done about a failure here.
        let _ = self.device.destroy_context(self.context.get_mut());
    }
}

/// One tab's face of the [`Graphics`].
///
/// It starts with rendering disabled: the renderer is told that it has no pixels, so pages are laid out, hit-tested and
/// animated, but no frame is built and no shader compiled. That saves a tab which nobody looks at
/// some 60 MB. Servo has no switch for it, but sizes the renderer from the first size that it asks
/// for and the page from the later ones, and joins the two again at a resize.
pub struct Canvas {
    graphics: Rc<Graphics>,
    size: Cell<PhysicalSize<u32>>,
    has_told_size: Cell<bool>,
    rendering_disabled: Cell<bool>,
}

impl Canvas {
    pub fn new(graphics: Rc<Graphics>, size: PhysicalSize<u32>) -> Rc<Self> {
        Rc::new(Self {
            graphics,
            size: Cell::new(size),
            has_told_size: Cell::new(false),
            rendering_disabled: Cell::new(true),
        })
    }

    /// From now on the view is really drawn.
    pub fn enable_rendering(&self, view: &WebView) {
        if self.rendering_disabled.get() {
            view.resize(self.size.take());
        }
    }

    pub fn rendering_disabled(&self) -> bool {
        self.rendering_disabled.get()
    }

    /// What was last painted, which must have been this tab.
    pub fn read(&self) -> Option<RgbaImage> {
        self.read_to_image(DeviceIntRect::from_size(self.size2d().to_i32()))
    }
}

impl RenderingContext for Canvas {
    fn prepare_for_rendering(&self) {
        let size = if self.rendering_disabled() { self.graphics.bound.get() } else { self.size.get() };
        if let Err(error) = self.graphics.bind(size) {
            tracing::warn!("Cannot make a surface of {size:?}: {error:?}");
        }
    }

    fn read_to_image(&self, area: DeviceIntRect) -> Option<RgbaImage> {
        self.graphics.bind(self.size.get()).ok()?;
        let gleam = &self.graphics.gleam;
        // Some drivers read nothing while a vertex array is bound.
        gleam.bind_vertex_array(0);
        let mut pixels =
            gleam.read_pixels(area.min.x, area.min.y, area.width(), area.height(), gl::RGBA, gl::UNSIGNED_BYTE);
        // OpenGL gives the bottom row first.
        let mut rows = pixels.chunks_exact_mut(area.width() as usize * 4);
        let mut spare = vec![0; area.width() as usize * 4];
        while let (Some(first), Some(last)) = (rows.next(), rows.next_back()) {
            spare.copy_from_slice(first);
            first.copy_from_slice(last);
            last.copy_from_slice(&spare);
        }
        RgbaImage::from_raw(area.width() as u32, area.height() as u32, pixels)
    }

    fn size(&self) -> PhysicalSize<u32> {
        self.size.get()
    }

    fn size2d(&self) -> euclid::Size2D<u32, DevicePixel> {
        let size = if self.has_told_size.replace(true) { self.size.get() } else { PhysicalSize::default() };
        euclid::Size2D::new(size.width, size.height)
    }

    fn resize(&self, size: PhysicalSize<u32>) {
        self.rendering_disabled.set(false);
        self.size.set(size);
    }

    fn present(&self) {}

    fn make_current(&self) -> Result<(), Error> {
        self.graphics.device.make_context_current(&self.graphics.context.borrow())
    }

    fn gleam_gl_api(&self) -> Rc<dyn Gl> {
        self.graphics.gleam.clone()
    }

    fn glow_gl_api(&self) -> Arc<glow::Context> {
        self.graphics.glow.clone()
    }

    fn create_texture(&self, surface: Surface) -> Option<(SurfaceTexture, u32, Size2D<i32>)> {
        let device = &self.graphics.device;
        let size = device.surface_info(&surface).size;
        // A surface may not be dropped, and one of another context's cannot be destroyed here.
        let texture = device
            .create_surface_texture(&mut self.graphics.context.borrow_mut(), surface)
            .map_err(std::mem::forget)
            .ok()?;
        let name = device.surface_texture_object(&texture).map_or(0, |name| name.0.get());
        Some((texture, name, size))
    }

    fn destroy_texture(&self, texture: SurfaceTexture) -> Option<Surface> {
        self.graphics
            .device
            .destroy_surface_texture(&mut self.graphics.context.borrow_mut(), texture)
            .map_err(std::mem::forget)
            .ok()
    }

    fn connection(&self) -> Option<Connection> {
        Some(self.graphics.device.connection())
    }
}
