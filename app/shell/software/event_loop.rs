//! Runs a window whose frames are painted in memory. It does for that what eframe does for a GPU.

use std::error::Error;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use egui::{Context, Ui, ViewportBuilder, ViewportEvent, ViewportId};
use egui_winit::accesskit_winit;
use egui_winit::winit::application::ApplicationHandler;
use egui_winit::winit::event::WindowEvent;
use egui_winit::winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use egui_winit::winit::window::{Window, WindowId};
use softbuffer::Surface;

use super::Raster;
use crate::jobs::clock::Stopwatch;

/// No display tells when it is ready for a frame, so an animation is held to this pace.
const LEAST_FRAME_TIME: Duration = Duration::from_millis(10);

/// As on most GPUs.
const MOST_TEXTURE_SIDE: usize = 8_192;

type Failure = Box<dyn Error>;

pub trait Application {
    fn show(&mut self, ui: &mut Ui);

    fn close(&mut self);
}

enum Wake {
    /// After how long, and in which pass it was asked for.
    Repaint(Duration, u64),
    ScreenReader(accesskit_winit::Event),
}

impl From<accesskit_winit::Event> for Wake {
    fn from(event: accesskit_winit::Event) -> Self {
        Self::ScreenReader(event)
    }
}

/// Returns when the window has closed.
pub fn run<A: Application>(viewport: ViewportBuilder, create: impl FnOnce(&Context) -> A) -> Result<(), Failure> {
    let event_loop = EventLoop::with_user_event().build()?;
    let (proxy, clock) = (event_loop.create_proxy(), Stopwatch::start());
    let (last_frame, due) = (Duration::ZERO, Some(Duration::ZERO));
    let mut handler =
        Handler { viewport, create: Some(create), proxy, open: None, failure: None, clock, last_frame, due };
    event_loop.run_app(&mut handler)?;
    handler.failure.map_or(Ok(()), Err)
}

struct Handler<A, F> {
    viewport: ViewportBuilder,
    create: Option<F>,
    proxy: EventLoopProxy<Wake>,
    open: Option<Open<A>>,
    failure: Option<Failure>,
    /// The next two are times on it.
    clock: Stopwatch,
    last_frame: Duration,
    due: Option<Duration>,
}

struct Open<A> {
    application: A,
    context: Context,
    input: egui_winit::State,
    window: Arc<Window>,
    surface: Surface<Arc<Window>, Arc<Window>>,
    raster: Raster,
    /// The pixels of this frame and of the last.
    frames: [Vec<u32>; 2],
}

impl<A: Application, F: FnOnce(&Context) -> A> Handler<A, F> {
    fn open(&self, event_loop: &ActiveEventLoop, create: F) -> Result<Open<A>, Failure> {
        let (context, proxy) = (Context::default(), self.proxy.clone());
        context.set_request_repaint_callback(move |it| {
            _ = proxy.send_event(Wake::Repaint(it.delay, it.current_cumulative_pass_nr))
        });
        // A screen reader must be connected before the window is first seen.
        let window =
            Arc::new(egui_winit::create_window(&context, event_loop, &self.viewport.clone().with_visible(false))?);
        let surface = Surface::new(&softbuffer::Context::new(Arc::clone(&window))?, Arc::clone(&window))?;
        let (scale, theme) = (Some(window.scale_factor() as f32), event_loop.system_theme());
        let mut input = egui_winit::State::new(
            context.clone(),
            ViewportId::ROOT,
            event_loop,
            scale,
            theme,
            Some(MOST_TEXTURE_SIDE),
        );
        input.init_accesskit(event_loop, &window, self.proxy.clone());
        window.set_visible(true);
        Ok(Open {
            application: create(&context),
            context,
            input,
            window,
            surface,
            raster: Raster::default(),
            frames: Default::default(),
        })
    }

    fn repaint_in(&mut self, delay: Duration) {
        let time = self.clock.elapsed().saturating_add(delay).max(self.last_frame + LEAST_FRAME_TIME);
        self.due = Some(self.due.map_or(time, |due| due.min(time)));
    }

    fn stop(&mut self, event_loop: &ActiveEventLoop, failure: Option<Failure>) {
        self.failure = failure;
        event_loop.exit();
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop) {
        (self.last_frame, self.due) = (self.clock.elapsed(), None);
        match self.open.as_mut().map(|open| open.frame(event_loop)) {
            Some(Ok(true)) | None => {}
            Some(outcome) => self.stop(event_loop, outcome.err()),
        }
    }
}

impl<A: Application, F: FnOnce(&Context) -> A> ApplicationHandler<Wake> for Handler<A, F> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match self.create.take().map(|create| self.open(event_loop, create)) {
            Some(Ok(open)) => self.open = Some(open),
            Some(Err(failure)) => self.stop(event_loop, Some(failure)),
            None => {}
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        let repaints = open.input.on_window_event(&open.window, &event).repaint;
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.stop(event_loop, None),
            // The system has lost some of the picture.
            WindowEvent::RedrawRequested => {
                open.frames[1].clear();
                self.frame(event_loop);
            }
            _ if repaints => self.repaint_in(Duration::ZERO),
            _ => {}
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, wake: Wake) {
        let Some(Open { context, input, .. }) = &mut self.open else { return };
        match wake {
            // A later frame has been painted since.
            Wake::Repaint(_, pass) if context.cumulative_pass_nr() > pass + 1 => {}
            Wake::Repaint(delay, _) => self.repaint_in(delay),
            Wake::ScreenReader(event) => {
                match event.window_event {
                    accesskit_winit::WindowEvent::InitialTreeRequested => context.enable_accesskit(),
                    accesskit_winit::WindowEvent::ActionRequested(request) => {
                        input.on_accesskit_action_request(request)
                    }
                    accesskit_winit::WindowEvent::AccessibilityDeactivated => context.disable_accesskit(),
                }
                self.repaint_in(Duration::ZERO);
            }
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.due.is_some_and(|due| due <= self.clock.elapsed()) && !event_loop.exiting() {
            self.frame(event_loop);
        }
        let delay = self.due.map(|due| due.saturating_sub(self.clock.elapsed()));
        event_loop.set_control_flow(delay.map_or(ControlFlow::Wait, ControlFlow::wait_duration));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.open.take().into_iter().for_each(|mut open| open.application.close());
    }
}

impl<A: Application> Open<A> {
    /// Returns whether the window stays open.
    fn frame(&mut self, event_loop: &ActiveEventLoop) -> Result<bool, Failure> {
        let Self { application, context, input, window, .. } = self;
        egui_winit::update_viewport_info(
            input.egui_input_mut().viewports.entry(ViewportId::ROOT).or_default(),
            context,
            window,
            false,
        );
        let mut output = context.run_ui(input.take_egui_input(window), |ui| application.show(ui));
        input.handle_platform_output_with_event_loop(window, event_loop, output.platform_output);
        let commands = output.viewport_output.into_values().flat_map(|viewport| viewport.commands);
        let info = input.egui_input_mut().viewports.entry(ViewportId::ROOT).or_default();
        egui_winit::process_viewport_commands(context, info, commands, window, &mut Vec::new());
        let is_closed = info.events.contains(&ViewportEvent::Close);

        self.raster.set_textures(&mut output.textures_delta);
        let size = self.window.inner_size();
        let shown = NonZeroU32::new(size.width).zip(NonZeroU32::new(size.height)).map(|(width, height)| {
            self.frames[0].resize(width.get() as usize * height.get() as usize, 0);
            let primitives = self.context.tessellate(output.shapes, output.pixels_per_point);
            self.raster.paint(&mut self.frames[0], width.get() as usize, output.pixels_per_point, &primitives);
            self.present(width, height)
        });
        self.raster.free_textures(&mut output.textures_delta);
        shown.transpose().map(|_| !is_closed)
    }

    /// Sends only the lines from the first that has changed to the last, which matters over a network.
    fn present(&mut self, width: NonZeroU32, height: NonZeroU32) -> Result<(), Failure> {
        self.frames.swap(0, 1);
        let ([old, new], line) = (&self.frames, width.get() as usize);
        let differs = |&y: &usize| old.len() != new.len() || old[y * line..][..line] != new[y * line..][..line];
        let mut changed = (0..height.get() as usize).filter(differs);
        let Some(top) = changed.next() else { return Ok(()) };
        let lines = NonZeroU32::MIN.saturating_add((changed.next_back().unwrap_or(top) - top) as u32);
        self.surface.resize(width, height)?;
        let mut buffer = self.surface.buffer_mut()?;
        buffer.copy_from_slice(new);
        self.window.pre_present_notify();
        Ok(buffer.present_with_damage(&[softbuffer::Rect { x: 0, y: top as u32, width, height: lines }])?)
    }
}
