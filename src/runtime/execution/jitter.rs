//! The seeded delays by which a non-zero `schedule` picks another legal order.

use oorandom::Rand64;

pub struct Jitter {
    random: Option<Rand64>,
    /// A delay must be able to outlast anything else in the run, or some orders would never be seen.
    longest: u64,
}

impl Jitter {
    pub fn new(schedule: i64) -> Jitter {
        Jitter { random: (schedule != 0).then(|| Rand64::new(schedule as u128)), longest: 1000 }
    }

    /// The delay before a ready command that takes `duration` may start.
    #[inline]
    pub fn for_command(&mut self, duration: u64) -> u64 {
        self.draw(duration, 2)
    }

    /// What is added when a thread is busy for `duration` while others could run.
    #[inline]
    pub fn for_thread(&mut self, duration: u64) -> u64 {
        self.draw(duration, 8) + self.random.as_mut().map_or(0, |random| random.rand_range(0..2000))
    }

    #[inline]
    fn draw(&mut self, duration: u64, one_in: u64) -> u64 {
        let Some(random) = &mut self.random else { return 0 };
        self.longest = self.longest.max(duration.min(1 << 50));
        if random.rand_range(0..one_in) == 0 { random.rand_range(0..3 * self.longest) } else { 0 }
    }
}
