use super::*;
use crate::testing::cards::{GTX_1060, H100};
use crate::{Domain, Precision};

fn complex(precision: Precision, length: usize) -> Transform {
    Transform { domain: Domain::Complex, precision, length }
}

#[test]
fn refusals_name_their_cause() {
    assert_eq!(check(complex(Precision::Single, 34), &H100), Err(Unsupported::LargePrime));
    assert_eq!(
        check(complex(Precision::Double, 4096), &GTX_1060),
        Err(Unsupported::TooLong { needed: 65536, available: 49152 })
    );
}

#[test]
fn every_accepted_length_gets_a_recipe_within_the_limits() {
    for (limits, step) in [(GTX_1060, 1), (H100, 7)] {
        let transforms = (1..60_000).flat_map(|length| {
            let real = Transform { domain: Domain::Real, precision: Precision::Single, length };
            [complex(Precision::Double, length), real]
        });
        for transform in transforms.filter(|&transform| check(transform, &limits).is_ok()).step_by(step) {
            let recipe = plan(transform, Direction::Forward, &limits).unwrap();
            assert_eq!(recipe.radices.iter().product::<usize>(), transform.points());
            assert!(recipe.threads() <= limits.threads_per_block, "{recipe:?}");
            assert!(recipe.shared_bytes() <= limits.shared_per_block, "{recipe:?}");
            assert!(
                recipe.threads() * recipe.resident_blocks <= limits.threads_per_multiprocessor,
                "{recipe:?}"
            );
        }
    }
}

#[test]
fn padding_removes_the_conflicts_of_a_power_of_two() {
    for precision in [Precision::Single, Precision::Double] {
        let mut shapes = shapes::all(complex(precision, 4096), Direction::Forward, &H100);
        let mut recipe = shapes.find(|shape| shape.radices == [16, 16, 16]).unwrap();
        assert_eq!(banks::pad(&mut recipe, &H100), 1.0);
        assert_eq!(recipe.exchanges.iter().map(|exchange| exchange.padding).collect::<Vec<_>>(), [1, 0]);
    }
}
