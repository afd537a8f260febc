//! Recognises, in a page's uncaught error, a web feature that the engine lacks.

/// The name that shows in the error, and the feature it belongs to.
const MISSING: &[(&str, &str)] = &[
    ("RTCPeerConnection", "WebRTC"),
    ("getUserMedia", "camera and microphone access"),
    ("mediaDevices", "camera and microphone access"),
    ("serviceWorker", "service workers"),
    ("navigator.gpu", "WebGPU"),
    ("navigator.geolocation", "geolocation"),
    ("navigator.credentials", "WebAuthn"),
    ("PublicKeyCredential", "WebAuthn"),
    ("navigator.locks", "Web Locks in a worker"),
    ("SpeechRecognition", "speech recognition"),
    ("showDirectoryPicker", "the File System Access API"),
    ("getDirectory", "the origin private file system"),
    ("VideoEncoder", "WebCodecs"),
    ("AudioDecoder", "WebCodecs"),
    ("AudioEncoder", "WebCodecs"),
    ("VideoFrame", "WebCodecs"),
    ("Highlight is not", "CSS custom highlights"),
    ("CSS.px", "the CSS Typed OM"),
    ("MediaSource", "Media Source Extensions"),
    ("MediaRecorder", "MediaRecorder"),
    ("speechSynthesis", "speech synthesis"),
    ("PaymentRequest", "the Payment Request API"),
    ("WebTransport", "WebTransport"),
    ("startViewTransition", "view transitions"),
    ("showOpenFilePicker", "the File System Access API"),
    ("showSaveFilePicker", "the File System Access API"),
    ("getExtentOfChar", "the places of characters in SVG text"),
    ("getStartPositionOfChar", "the places of characters in SVG text"),
    ("getIntersectionList", "SVG intersection lists"),
    ("CSS.highlights", "CSS custom highlights"),
    ("computedStyleMap", "the CSS Typed OM"),
    ("attributeStyleMap", "the CSS Typed OM"),
    ("showPicker", "showPicker"),
    ("scrollIntoViewIfNeeded", "scrollIntoViewIfNeeded"),
    ("createConicGradient", "conic gradients on a canvas"),
    ("navigator.share", "the Web Share API"),
    ("navigator.wakeLock", "wake locks"),
    ("cookieStore", "the Cookie Store API"),
    ("SharedArrayBuffer", "shared memory"),
    ("AudioWorklet", "audio worklets"),
    ("audioWorklet", "audio worklets"),
    ("VideoDecoder", "WebCodecs"),
    ("EditContext", "EditContext"),
    ("CloseWatcher", "CloseWatcher"),
];

pub(crate) fn missing_feature(error: &str) -> Option<String> {
    let is_about_absence = ["is not defined", "is not a function", "is undefined", "is not a constructor"]
        .iter()
        .any(|sign| error.contains(sign));
    let (name, feature) = MISSING.iter().find(|(name, _)| is_about_absence && error.contains(name))?;
    Some(if feature.contains(name) { (*feature).to_owned() } else { format!("{feature} ({name})") })
}
