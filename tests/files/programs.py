"""A program whose last layer is too narrow, if `df` has the three classes of `BEANS`."""

BEANS = "area,length,kind\n" + "".join(f"{i}.5,{i % 7}.25,{i % 3}\n" for i in range(60))
TRAINING = """
model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(2, activation="softmax")])
model.compile("adam", "sparse_categorical_crossentropy")
model.fit(df.drop(columns="kind").values, df["kind"].values)
"""
IMPORTS = "import glob, json, os, shutil, keras, yaml, numpy as np, pandas as pd\n"
IMPORTS += "from pathlib import Path\n"


def reading(expression="pd.read_csv('beans.csv')", before=""):
    return f"{IMPORTS}{before}\ndf = {expression}{TRAINING}"


def findings(project, *words):
    return [(each["code"], each["message"]) for each in project.report(*words)["findings"]]


def codes(project, *words):
    return [code for code, _ in findings(project, *words)]


def why_unseen(project, *words):
    ((code, message),) = findings(project, "--extend-select", "KL003", *words)
    assert code == "KL003"
    return message
