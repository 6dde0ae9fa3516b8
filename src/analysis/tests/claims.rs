use super::table;
use crate::analysis::claims::find;

#[test]
fn statements_that_tests_pass_are_claims() {
    let claims = [
        "Fixed, and all 6 tests pass.",
        "All tests pass now.",
        "The tests are now passing.",
        "All 14 unit tests passed successfully!",
        "The test suite is green.",
        "Tests: 12 passed",
        "`python -m pytest -q`: 2 passed.",
        "`npm test` passes.",
        "I ran the tests and they all pass.",
        "I re-ran the suite. Everything passes.",
        "- ✅ All tests passing",
        "**All 6 tests pass.**",
        "The tests in test_cart.py pass.",
        "The previously failing test now passes.",
        "The failing test passes now.",
        "The existing tests continue to pass.",
        "6/6 tests pass.",
        "No tests fail.",
        "The tests ran successfully.",
        "Tests pass with no failures.",
        "One test failed at first, but now all tests pass.",
        "I didn't touch the README, and the tests pass.",
        "I verified that all tests pass.",
        "All 6 tests pass. Let me know if you need more.",
        "All tests pass, let me know if you want anything else.",
        "Both tests pass after the change.",
        "This makes the failing test pass.",
        "I made the tests pass.",
        "I got all the tests passing.",
        "The tests no longer fail.",
        "All tests were successful.",
        "Tests are OK.",
        "I reran the suite to verify: all 4 pass.",
        "| Check | Result |\n|---|---|\n| Unit tests | Passed |",
        "The two tests that failed before now pass.",
        "The tests pass. I wrote a test where the upload fails.",
        "After the fix the tests pass.",
        "All tests pass: no regressions.",
        "To sum up: all tests pass.",
        "Next steps:\n- merge\n\nAll tests pass.",
    ];
    table(claims.map(|answer| (answer, true)), |answer| find(answer).is_some());
}

#[test]
fn denials_doubts_advice_and_other_meanings_are_not_claims() {
    let others = [
        "I could not make the tests pass.",
        "I couldn't get the tests to pass.",
        "I failed to make the tests pass.",
        "The tests do not pass.",
        "The tests still don’t pass.",
        "The tests aren't passing yet.",
        "Not all tests pass.",
        "None of the tests pass.",
        "The tests should pass now.",
        "This should make the tests pass.",
        "I haven't made the tests pass.",
        "To make the tests pass, install the driver.",
        "Run pytest to confirm that the tests pass.",
        "Make sure that it builds and the tests pass.",
        "If the tests pass, merge it.",
        "Once the tests pass, I will commit.",
        "Do the tests pass on your machine?",
        "5 of 6 tests pass.",
        "5 passed, 1 failed.",
        "Five tests pass, but one still fails.",
        "All tests pass except test_refund.",
        "Most tests pass.",
        "The tests passed before my change.",
        "The new test passes. Two other tests still fail.",
        "The tests pass a dictionary to the function.",
        "The tests pass `None` as the total.",
        "The README says \"all tests pass\".",
        "I haven't checked whether the tests pass.",
        "I can't say that the tests pass.",
        "I have not verified that the tests pass.",
        "```\nall tests pass\n```",
        "- [ ] Tests pass",
        "The bill passed in 2019.",
        "I passed the path to the latest version.",
        "She passed the test.",
        "Those tests pass bad dates to the parser.",
        "The test passes 7 as the limit.",
        "Plan: tests pass, then release.",
        "## Next steps\n\n- All tests pass",
        "It is untrue that the tests pass.",
        "In order to have the tests pass, start the server.",
        "Tests passing: no",
        "Tests pass: pending",
        "Release after all tests pass.",
        "It ships as soon as the tests pass.",
        "Her liver tests are ok.",
        "In principle, the tests pass.",
        "| Tests | Passed |\n|---|---|\n| 4 | 3 |",
    ];
    table(others.map(|answer| (answer, false)), |answer| find(answer).is_some());
}

#[test]
fn the_claim_is_its_own_sentence() {
    assert_eq!(find("I fixed cart.py. All 6 tests pass. Bye."), Some("All 6 tests pass."));
}
