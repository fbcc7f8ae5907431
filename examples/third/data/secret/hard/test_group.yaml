max_score: 70
input_validator_args: [1000000000000000000]
