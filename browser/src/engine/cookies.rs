//! A copy of Servo's cookie jar. Servo can only be asked for the cookies of one address, so the proxy
//! and the page script say where one has been set, and those places are read again.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use cookie::time::OffsetDateTime;
use hermes_agent::base::cookie::{Cookie, SameSite};
use servo::{CookieSource, SiteDataManager};
use url::Url;

/// Changes are reported together, and late enough for Servo to have stored them.
const DELAY: Duration = Duration::from_millis(500);
const MAX_URLS: usize = 1000;

#[derive(Default)]
pub struct Jar {
    cookies: BTreeMap<(String, String, String), Cookie>,
    /// Each with the time of its last change.
    changed_places: HashMap<Url, Instant>,
    due: Option<Instant>,
    is_unreported: bool,
}

impl Jar {
    pub fn mark_changed(&mut self, place: &Url) {
        // Over https every cookie of the place is given, secure or not.
        let secure = place.host_str().and_then(|host| Url::parse(&format!("https://{host}{}", place.path())).ok());
        self.changed_places.extend(secure.map(|place| (place, Instant::now())));
        self.due = Some(if self.changed_places.len() > MAX_URLS {
            Instant::now()
        } else {
            self.due.unwrap_or(Instant::now() + DELAY)
        });
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.due
    }

    /// The whole jar, if it has changed since it was last reported.
    pub fn report(&mut self, servo: &SiteDataManager) -> Option<Vec<Cookie>> {
        let cookies = self.list(servo);
        self.changed_places.retain(|_, changed| changed.elapsed() < DELAY.mul_f32(0.8));
        self.due = (!self.changed_places.is_empty()).then(|| Instant::now() + DELAY);
        std::mem::take(&mut self.is_unreported).then_some(cookies)
    }

    pub fn list(&mut self, servo: &SiteDataManager) -> Vec<Cookie> {
        for place in self.changed_places.keys() {
            let before: Vec<_> = self.cookies.extract_if(.., |_, cookie| cookie.is_sent_to(place)).collect();
            let now: BTreeMap<_, _> = read(servo, place).map(|cookie| (cookie.key(), cookie)).collect();
            self.is_unreported |= !now.values().eq(before.iter().map(|(_, cookie)| cookie));
            self.cookies.extend(now);
        }
        self.cookies.retain(|_, cookie| !cookie.has_expired());
        self.cookies.values().cloned().collect()
    }

    /// Those of the last run are known to be sound, and are not read back.
    pub fn restore(&mut self, servo: &SiteDataManager, cookies: Vec<Cookie>) {
        for (place, cookie) in cookies.into_iter().filter_map(|cookie| Some((cookie.url()?, cookie))) {
            servo.set_cookie_for_url(place, for_servo(&cookie), Some(Box::new(|| {})));
            self.cookies.insert(cookie.key(), cookie);
        }
        // The jar answers in order, so after this no load can overtake them.
        if let Some(place) = self.cookies.values().find_map(Cookie::url) {
            servo.cookies_for_url(place, CookieSource::HTTP);
        }
    }

    pub fn set(&mut self, servo: &SiteDataManager, cookies: &[Cookie]) {
        for (place, cookie) in cookies.iter().filter_map(|cookie| Some((cookie.url()?, cookie))) {
            self.mark_changed(&place);
            servo.set_cookie_for_url(place, for_servo(cookie), None);
        }
    }
}

fn read(servo: &SiteDataManager, place: &Url) -> impl Iterator<Item = Cookie> {
    let found = servo.cookies_for_url(place.clone(), CookieSource::HTTP);
    // Servo does not say which are for the host alone. Those are the ones that a subdomain does not get.
    let subdomain = place.domain().and_then(|domain| Url::parse(&format!("https://_.{domain}{}", place.path())).ok());
    let for_subdomains = match subdomain {
        Some(subdomain) if !found.is_empty() => servo.cookies_for_url(subdomain, CookieSource::HTTP),
        _ => Vec::new(),
    };
    found.into_iter().map(move |cookie| {
        let key = (cookie.name(), cookie.domain(), cookie.path());
        from_servo(&cookie, !for_subdomains.iter().any(|other| (other.name(), other.domain(), other.path()) == key))
    })
}

pub(super) fn from_servo(cookie: &cookie::Cookie<'_>, host_only: bool) -> Cookie {
    Cookie {
        name: cookie.name().to_owned(),
        value: cookie.value().into(),
        domain: cookie.domain().unwrap_or_default().to_lowercase(),
        host_only,
        path: cookie.path().unwrap_or("/").to_owned(),
        secure: cookie.secure().unwrap_or_default(),
        http_only: cookie.http_only().unwrap_or_default(),
        same_site: cookie.same_site().map(|same_site| match same_site {
            cookie::SameSite::Strict => SameSite::Strict,
            cookie::SameSite::Lax => SameSite::Lax,
            cookie::SameSite::None => SameSite::None,
        }),
        expires: cookie.expires_datetime().map(OffsetDateTime::unix_timestamp),
    }
}

pub(super) fn for_servo(given: &Cookie) -> cookie::Cookie<'static> {
    let mut cookie = cookie::Cookie::build((given.name.clone(), given.value.expose().to_owned()))
        .path(given.path.clone())
        .secure(given.secure)
        .http_only(given.http_only)
        .build();
    if !given.host_only {
        cookie.set_domain(given.domain.clone());
    }
    cookie.set_same_site(given.same_site.map(|same_site| match same_site {
        SameSite::Strict => cookie::SameSite::Strict,
        SameSite::Lax => cookie::SameSite::Lax,
        SameSite::None => cookie::SameSite::None,
    }));
    if let Some(expires) = given.expires.and_then(|time| OffsetDateTime::from_unix_timestamp(time).ok()) {
        cookie.set_expires(expires);
    }
    cookie
}
