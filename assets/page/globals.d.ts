/** Put in scope by the wrapper around the bundle. */
declare const ENTRY_KEY: string;

interface Window {
  /** Servo's way from a WebDriver id to a shadow root. */
  webdriverShadowRoot(id: string): ShadowRoot | null;
}
