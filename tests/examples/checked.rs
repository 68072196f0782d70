#[test]
fn gives_a_sum_and_catches_two_faults() {
    let source = include_str!("../../examples/checked.rs");
    let place = |instruction: &str| {
        let line = 1 + source
            .lines()
            .position(|line| line.trim() == instruction)
            .unwrap();
        format!("in `{instruction}` at examples/checked.rs:{line}")
    };
    let expected = [
        "gather([0, 2, 2]) = 70".to_owned(),
        format!(
            "gather([1, 4]) panicked: access out of bounds {}",
            place("%value = load i32, ptr %value.at")
        ),
        format!(
            "gather([3, 0]) panicked: signed overflow {}",
            place("%more = add nsw i32 %sum, %value")
        ),
    ];
    assert_eq!(
        crate::printed("checked").lines().collect::<Vec<_>>(),
        expected
    );
}
