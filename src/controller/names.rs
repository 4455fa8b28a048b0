//! A cache in front of the user database, so that a slow directory server never stalls jobs.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::worker::{Worker, lock};
use crate::slurm::guard;

/// How long one lookup may keep jobs waiting, all of them together.
const PATIENCE: Duration = Duration::from_millis(250);
const ANSWER_LIFETIME: Duration = Duration::from_secs(300);
/// Short, so that a new account or a server that is back is soon noticed.
const FAILURE_LIFETIME: Duration = Duration::from_secs(10);
/// How long an expired answer is still given, without waiting, while a new one is fetched.
const GRACE: Duration = Duration::from_secs(3600);
const MOST_ANSWERS: usize = 4096;
const MOST_QUESTIONS: usize = 256;

/// Asks the user database about a uid; `None` if there is no such user.
pub type LookUp<T> = fn(u32) -> io::Result<Option<T>>;

/// One kind of answer about users, fetched by a thread of its own.
pub struct NameCache<T> {
    /// What is looked up, for the log.
    subject: &'static str,
    state: Mutex<State<T>>,
    asked: Condvar,
    answered: Condvar,
}

struct State<T> {
    answers: HashMap<u32, Answer<T>>,
    /// Oldest first. A question stays here until it is answered.
    questions: VecDeque<(u32, Instant)>,
    /// The database is slow or failing, and the log has said so.
    troubled: bool,
    closed: bool,
}

struct Answer<T> {
    value: Option<Arc<T>>,
    expires: Instant,
}

impl<T> State<T> {
    fn is_fresh(&self, uid: u32) -> bool {
        self.answers.get(&uid).is_some_and(|answer| answer.expires > Instant::now())
    }

    fn last_known(&self, uid: u32) -> Option<Arc<T>> {
        self.answers.get(&uid)?.value.clone()
    }

    fn remember(&mut self, uid: u32, value: Option<Arc<T>>, lifetime: Duration) {
        self.answers.insert(uid, Answer { value, expires: Instant::now() + lifetime });
        if self.answers.len() > MOST_ANSWERS {
            let others = self.answers.iter().filter(|(other, _)| **other != uid);
            if let Some((&oldest, _)) = others.min_by_key(|(_, answer)| answer.expires) {
                self.answers.remove(&oldest);
            }
        }
    }
}

impl<T: Send + Sync + 'static> NameCache<T> {
    /// An empty cache, and the thread that fills it.
    pub fn start(subject: &'static str, look_up: LookUp<T>) -> (Arc<Self>, Option<Worker>) {
        let state = Mutex::new(State {
            answers: HashMap::new(),
            questions: VecDeque::new(),
            troubled: false,
            closed: false,
        });
        let cache =
            Arc::new(Self { subject, state, asked: Condvar::new(), answered: Condvar::new() });
        let filled = Arc::clone(&cache);
        (cache, Worker::spawn(&format!("tailor-{subject}"), move || filled.answer_next(look_up)))
    }

    /// The answer for `uid`. Only for a user not seen lately does this wait, and then briefly.
    pub fn get(&self, uid: u32) -> Option<Arc<T>> {
        let mut state = lock(&self.state);
        if state.is_fresh(uid) || state.closed {
            return state.last_known(uid);
        }

        let is_asked = state.questions.iter().any(|&(asked, _)| asked == uid);
        if !is_asked && state.questions.len() < MOST_QUESTIONS {
            state.questions.push_back((uid, Instant::now()));
            self.asked.notify_one();
        }
        let will_do = |answer: &Answer<T>| state.troubled || answer.expires.elapsed() < GRACE;
        if state.answers.get(&uid).is_some_and(will_do) {
            return state.last_known(uid);
        }

        // Counted from the oldest question: behind a lookup that hangs, nobody waits at all.
        let waited = state.questions.front().map_or(PATIENCE, |(_, since)| since.elapsed());
        let (state, wait) = self
            .answered
            .wait_timeout_while(state, PATIENCE.saturating_sub(waited), |s| !s.is_fresh(uid))
            .unwrap_or_else(PoisonError::into_inner);
        let answer = state.last_known(uid);
        if wait.timed_out() {
            self.report_trouble(state, &format!("no answer within {} ms", PATIENCE.as_millis()));
        }
        answer
    }

    /// Tells the thread to end.
    pub fn close(&self) {
        lock(&self.state).closed = true;
        self.asked.notify_one();
    }

    fn answer_next(&self, look_up: LookUp<T>) -> bool {
        let Some((uid, asked)) = self.next_question() else { return false };
        let outcome = guard(|| look_up(uid)).unwrap_or_else(|| Err(io::ErrorKind::Other.into()));

        let mut state = lock(&self.state);
        state.questions.pop_front();
        self.answered.notify_all();
        match outcome {
            Ok(value) => {
                let lifetime = if value.is_some() { ANSWER_LIFETIME } else { FAILURE_LIFETIME };
                state.remember(uid, value.map(Arc::new), lifetime);
                if state.troubled && asked.elapsed() < PATIENCE {
                    state.troubled = false;
                    drop(state);
                    log::info!("{} can be looked up again", self.subject);
                }
            }
            Err(error) => {
                let last_known = state.last_known(uid);
                state.remember(uid, last_known, FAILURE_LIFETIME);
                self.report_trouble(state, &error.to_string());
            }
        }
        true
    }

    fn next_question(&self) -> Option<(u32, Instant)> {
        let state = self
            .asked
            .wait_while(lock(&self.state), |state| state.questions.is_empty() && !state.closed)
            .unwrap_or_else(PoisonError::into_inner);
        state.questions.front().copied().filter(|_| !state.closed)
    }

    fn report_trouble(&self, mut state: MutexGuard<'_, State<T>>, cause: &str) {
        let is_news = !std::mem::replace(&mut state.troubled, true);
        drop(state);
        if is_news {
            log::error!(
                "cannot look up {}: {cause}; names that are not in the cache count as unknown",
                self.subject
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A cache whose answer for user 1, "old", expired `ago`. The database now says "new".
    fn expired(ago: Duration) -> Arc<NameCache<&'static str>> {
        let (cache, _) = NameCache::start("users", |_| Ok(Some("new")));
        let answer = Answer { value: Some(Arc::new("old")), expires: Instant::now() - ago };
        lock(&cache.state).answers.insert(1, answer);
        cache
    }

    fn wait_for_answers(cache: &NameCache<&str>) {
        drop(cache.answered.wait_while(lock(&cache.state), |state| !state.questions.is_empty()));
    }

    #[test]
    fn an_answer_that_has_just_expired_serves_while_the_next_is_fetched() {
        let cache = expired(Duration::from_secs(1));
        assert_eq!(cache.get(1).as_deref(), Some(&"old"));
        wait_for_answers(&cache);
        assert_eq!(cache.get(1).as_deref(), Some(&"new"));
        cache.close();
    }

    #[test]
    fn an_answer_past_its_grace_is_waited_for() {
        let cache = expired(GRACE);
        let answer = cache.get(1);
        // On a busy machine the wait may run out, which the cache then knows.
        let gave_up = lock(&cache.state).troubled;
        assert!(answer.as_deref() == Some(&"new") || gave_up, "{answer:?}");
        cache.close();
    }

    #[test]
    fn a_full_cache_forgets_the_answer_that_expires_first() {
        let cache = expired(Duration::from_secs(1));
        let mut state = lock(&cache.state);
        for uid in (2..).take(MOST_ANSWERS) {
            state.remember(uid, None, ANSWER_LIFETIME);
        }
        assert_eq!((state.answers.len(), state.last_known(1)), (MOST_ANSWERS, None));
        drop(state);
        cache.close();
    }
}
