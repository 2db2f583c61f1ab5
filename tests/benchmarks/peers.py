"""What users would run in our place. As a script: peers.py NAME FILE..."""

import contextlib
import importlib
import json
import os
import sys

COCO_PEERS = ("hotcoco", "ultrafast_pycocotools")
COCO_KEYS = (
    *("ap", "ap50", "ap75", "ap_small", "ap_medium", "ap_large"),
    *("ar1", "ar10", "ar100", "ar_small", "ar_medium", "ar_large"),
)


@contextlib.contextmanager
def _silence():
    """Compiled code prints past sys.stdout."""
    sys.stdout.flush()
    kept, void = os.dup(1), os.open(os.devnull, os.O_WRONLY)
    os.dup2(void, 1)
    yield
    sys.stdout.flush()
    os.dup2(kept, 1)
    os.close(kept)
    os.close(void)


def coco_evaluation(name, found, truth, kind="bbox"):
    """Loads the files, and gives what scores them."""
    peer = importlib.import_module(name)
    with _silence():
        annotations = peer.COCO(str(truth))
        results = annotations.loadRes(str(found))

    def score():
        with _silence():
            scoring = peer.COCOeval(annotations, results, kind)
            scoring.evaluate()
            scoring.accumulate()
            scoring.summarize()
        return {key: float(value) for key, value in zip(COCO_KEYS, scoring.stats, strict=True) if value >= 0}

    return score


def binary_basics(truth, score):
    from sklearn import metrics

    matrix = metrics.confusion_matrix(truth, score >= 0.5).ravel().tolist()
    return dict(zip(("tn", "fp", "fn", "tp"), matrix, strict=True)) | {
        "roc_auc": metrics.roc_auc_score(truth, score),
        "average_precision": metrics.average_precision_score(truth, score),
        "log_loss": metrics.log_loss(truth, score),
        "brier": metrics.brier_score_loss(truth, score),
    }


def _of_labels(truth, predicted):
    from sklearn import metrics

    return {
        "accuracy": metrics.accuracy_score(truth, predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted),
        "mcc": metrics.matthews_corrcoef(truth, predicted),
        "kappa": metrics.cohen_kappa_score(truth, predicted),
    }


def binary_metrics(truth, score):
    from sklearn import metrics

    rates = metrics.precision_recall_fscore_support(truth, score >= 0.5, average="binary")
    named = dict(zip(("precision", "recall", "f1"), rates, strict=False))
    return binary_basics(truth, score) | _of_labels(truth, score >= 0.5) | named


def multiclass_metrics(truth, shares):
    from sklearn import metrics

    predicted = shares.argmax(axis=1)
    return _of_labels(truth, predicted) | {
        "f1_macro": metrics.f1_score(truth, predicted, average="macro"),
        "top_5_accuracy": metrics.top_k_accuracy_score(truth, shares, k=5),
        "roc_auc_ovr": metrics.roc_auc_score(truth, shares, multi_class="ovr"),
        "average_precision_macro": metrics.average_precision_score(truth, shares),
        "log_loss": metrics.log_loss(truth, shares),
        "brier": metrics.brier_score_loss(truth, shares),
    }


def _from_csv(path):
    import pandas as pd

    frame = pd.read_csv(path)
    return binary_basics(frame.y_true, frame.y_score)


if __name__ == "__main__":
    _, peer, *paths = sys.argv
    print(json.dumps(coco_evaluation(peer, *paths)() if peer in COCO_PEERS else _from_csv(*paths)))
