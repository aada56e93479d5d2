//! Arithmetic on lengths.

/// The primes for which butterflies are generated.
pub const SMALL_PRIMES: [usize; 6] = [2, 3, 5, 7, 11, 13];

/// What is left of `length`, at least 1, after dividing out every one of [`SMALL_PRIMES`].
pub fn rough_part(mut length: usize) -> usize {
    for prime in SMALL_PRIMES {
        while length.is_multiple_of(prime) {
            length /= prime;
        }
    }
    length
}

/// The least product of powers of `primes` that is at least `target`, if it fits in 64 bits.
pub fn next_product(target: u64, primes: &[u64]) -> Option<u64> {
    let Some((&prime, smaller)) = primes.split_last() else {
        return (target <= 1).then_some(1);
    };
    let mut best: Option<u64> = None;
    for power in std::iter::successors(Some(1u64), |power| power.checked_mul(prime)) {
        let product = next_product(target.div_ceil(power), smaller).and_then(|rest| rest.checked_mul(power));
        best = best.into_iter().chain(product).min();
        if power >= target {
            break;
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn next_product_is_the_first_length_with_no_other_factor() {
        let primes = SMALL_PRIMES.map(|prime| prime as u64);
        for target in 1..3000 {
            let expected = (target..).find(|&length| rough_part(length) == 1).map(|length| length as u64);
            assert_eq!(next_product(target as u64, &primes), expected);
        }
    }

    #[test]
    fn next_product_reports_overflow() {
        assert_eq!(next_product(1 << 63, &[2]), Some(1 << 63));
        assert_eq!(next_product((1 << 63) + 1, &[2]), None);
    }
}
