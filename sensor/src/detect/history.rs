//! A renderer's CPU use over the last three minutes, which is all that MinerGuard's network reads.

use std::{collections::VecDeque, time::Duration};

pub const READINGS: usize = 150;
const READING_SECONDS: f32 = 1.2;

#[derive(Clone, Debug, Default)]
pub struct History {
    /// Cores in use, oldest first.
    readings: VecDeque<f32>,
    /// The wall and CPU seconds of the reading in progress.
    open: (f32, f32),
}

impl History {
    pub fn advance(&mut self, elapsed: Duration, load: f32) {
        let longest = (READINGS + 1) as f32 * READING_SECONDS;
        let mut left = elapsed.as_secs_f32().min(longest);
        while self.open.0 + left >= READING_SECONDS {
            let (wall, cpu) = std::mem::take(&mut self.open);
            let rest = READING_SECONDS - wall;
            if self.readings.len() == READINGS {
                self.readings.pop_front();
            }
            self.readings
                .push_back((cpu + rest * load) / READING_SECONDS);
            left = (left - rest).max(0.0);
        }
        self.open = (self.open.0 + left, self.open.1 + left * load);
    }

    /// `None` until the renderer has been watched for three minutes.
    pub fn reading(&self, index: usize) -> Option<f32> {
        (self.readings.len() == READINGS).then(|| self.readings[index])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn readings_are_even_however_snapshots_fall() {
        let mut history = History::default();
        history.advance(Duration::from_millis(600), 1.0);
        for _ in 0..199 {
            history.advance(Duration::from_millis(900), 0.5);
        }
        assert_eq!(history.reading(0), None);
        history.advance(Duration::from_millis(900), 0.5);
        let percent = |index| history.reading(index).map(|load| (load * 100.0).round());
        assert_eq!([0, 1, 149].map(percent), [75.0, 50.0, 50.0].map(Some));
    }
}
