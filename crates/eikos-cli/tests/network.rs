//! `eikos network`, as a user runs it.

mod shell;

use shell::record_transcript;

const LAWN: &str = "\
variable Rain { type discrete [ 2 ] { yes, no }; }
variable Hose { type discrete [ 2 ] { on, off }; }
variable Grass { type discrete [ 2 ] { wet, dry }; }
variable Shoes { type discrete [ 2 ] { muddy, clean }; }
probability ( Rain ) { table 0.2, 0.8; }
probability ( Hose ) { table 0.1, 0.9; }
probability ( Grass | Rain, Hose ) { (yes, on) 1, 0; (no, on) 0.9, 0.1; (yes, off) 0.8, 0.2; (no, off) 0, 1; }
probability ( Shoes | Grass ) { (wet) 0.7, 0.3; (dry) 0.01, 0.99; }
";

#[test]
fn answers() {
    let lines = [
        "network lawn.bif",
        "network lawn.bif --evidence Shoes=muddy --query Rain",
        "network lawn.bif --evidence Shoes=muddy --query Rain --exact --json",
        "network lawn.bif --evidence Rain=no,Hose=off --query Grass,Shoes --domain ranking --json",
        "network lawn.bif --evidence Shoes=muddy --query Rain --domain possibility",
        "network lawn.bif --evidence Shoes=muddy --query Rain --domain possibility --conditioning product",
        "network lawn.bif --evidence Grass=wet --query Rain,Hose --joint --exact",
        "network lawn.bif --evidence Shoes=muddy --explanation",
        "network lawn.bif --evidence Shoes=muddy --explanation --exact --json",
        "network lawn.bif --query Rain --separated-from Hose",
        "network lawn.bif --query Rain --separated-from Hose --evidence Shoes=clean --json",
        "network lawn.bif --export dot",
        "network lawn.bif --export bif",
    ];
    insta::assert_snapshot!(record_transcript("lawn.bif", LAWN, &lines));
}

#[test]
fn evidence_may_hold_signs_and_commas() {
    let text = LAWN.replace("muddy", ">=7.5").replace("yes", "\"(0,1]\"");
    let output = record_transcript("lawn.bif", &text, &["network lawn.bif --evidence Rain=(0,1],Shoes=>=7.5 --exact"]);
    assert!(output.contains("The evidence has probability 2879/25000."), "{output}");
}

#[test]
fn errors() {
    let lines = [
        "network lawn.bif --evidence Rain=no,Hose=off,Grass=wet",
        "network lawn.bif --evidence Rain=no,Rain=yes",
        "network lawn.bif --evidence Rain=maybe",
        "network lawn.bif --evidence Rain",
        "network lawn.bif --query rain",
        "network lawn.bif --memory 0",
        "network lawn.bif --epsilon 1/2",
        "network lawn.bif --domain ranking --epsilon 1",
    ];
    let broken = record_transcript("lawn.bif", &LAWN.replace("(dry)", "(damp)"), &["network lawn.bif"]);
    insta::assert_snapshot!(record_transcript("lawn.bif", LAWN, &lines) + "\n" + &broken);
}
