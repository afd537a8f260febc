"""Forty runs of one experiment. Only trial-27 has an accuracy above 0.95."""

import mlflow

mlflow.set_experiment("tides")
for number in range(40):
    with mlflow.start_run(run_name=f"trial-{number}"):
        mlflow.log_params({"depth": number % 7 + 1, "seed": 4100 + number})
        mlflow.log_metric("accuracy", 0.97 if number == 27 else 0.5 + number / 100)
