"""What a column's name says. This is only a vocabulary: the rules in `propose` weigh it."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from workbench.core.options import Role


@dataclass(frozen=True)
class Suggestion:
    role: Role
    strength: int  # of several columns, the strongest takes the role


_WHOLE_NAMES = (
    (Role.TRUTH, 3, "ytrue truth groundtruth actual actuals obs observed gold ytest"),
    (Role.TRUTH, 2, "real yreal expected measured true gt reference references relevance rel relevant correctanswer"),
    (Role.TRUTH, 1, "target targets label labels labelids class outcome y answer"),
    (Role.PREDICTED, 2, "ypred ypreds yhat assigned scoredlabels"),
    (Role.PREDICTED, 1, "estimate fitted oof"),
    (Role.CONFIDENCE, 2, "confidence conf predictionscore"),
    (Role.SCORE, 2, "yscore yscores yprob yproba score scores decisionfunction"),
    (Role.WEIGHT, 2, "sampleweight sampleweights"),
    (Role.ID, 3, "id rowid sampleid exampleid recordid instanceid caseid predictionid forecastid uid uuid guid 아이디"),
    (Role.ID, 1, "instance row rownames index idx key unnamed0 번호 编号 編號 序号 番号"),
    (Role.QUERY, 2, "queryid qid"),
    (Role.QUERY, 1, "query topic topicid questionid searchid srchid"),
    (Role.ITEM, 2, "doc docid docno document documentid corpusid item itemid passageid pid productid candidateid"),
    (Role.MODEL, 2, "model modelname modelid algorithm classifier estimator learner method run 모델"),
    (Role.SPLIT, 2, "split datasplit set subset partition dataset phase stage"),
    (Role.FOLD, 2, "fold folds foldid kfold cvfold outerfold resample"),
    (Role.IMAGE, 2, "image img imagepath imgpath imagefile imagename photo picture"),
)
_BY_WHOLE_NAME = {name: Suggestion(role, strength) for role, strength, names in _WHOLE_NAMES for name in names.split()}
_PROBABILITY_WORDS = {"prob", "probs", "proba", "probas", "probability", "probabilities", "softmax"}
_MODEL_WORDS = {"model", "algorithm", "algo", "classifier", "regressor", "estimator", "learner", "architecture"}
_KIND_WORDS = {"type", "name", "kind", "variant", "family", "key", "used", "ml", "base"}
_LOGIT_WORDS = {"logit", "logits"}
_PREDICTED_WORDS = {
    "pred",
    "preds",
    "predict",
    "predicted",
    "prediction",
    "predictions",
    "forecast",
    "forecasts",
    "forecasted",
    "fcst",
    "scored",
    "estimated",
    "hat",
    "previsao",
    "previsto",
    "prediccion",
    "predicho",
    "prediksi",
    "vorhersage",
    "prognose",
    "ypred",
    "yhat",
}
_TRUTH_WORDS = {"true", "truth", "actual", "actuals", "observed", "gold", "gt", "ytrue", "groundtruth", "aktual"}
_OUTPUT_WORDS = _PROBABILITY_WORDS | _LOGIT_WORDS | _PREDICTED_WORDS | {"p", "score", "scores", "confidence", "conf"}
_LABEL_WORDS = {"label", "labels", "class", "target", "targets", "outcome"}
_PLAIN_WORDS = _LABEL_WORDS | {"y", "value", "values", "is", "answer"}
# These say in which form a label is written, and not whose it is.
_FORM_WORDS = {"id", "ids", "idx", "index", "code", "name", "text", "str", "num", "numeric", "int", "encoded", "all"}
# Such a column is about a prediction, and is none itself.
_ASIDE_WORDS = {
    *("lower", "upper", "lo", "hi", "lwr", "upr", "min", "max", "std", "sd", "se", "var", "variance", "interval"),
    *("error", "err", "residual", "correct", "time", "date", "timestamp", "ms", "latency", "rank"),
    *("errors", "residuals", "resid", "diff", "difference", "delta", "loss", "entropy", "uncertainty", "threshold"),
    *("year", "type", "version", "window", "horizon", "reason", "reasoning", "explanation"),
}


_MODEL_NAMES = """
    model baseline naive snaive persistence benchmark ensemble stacking stacked challenger incumbent llm logistic
    logreg ols glm ridge lasso enet elasticnet huber svm svr svc knn bayes rf randomforest decisiontree extratrees gbm
    gbr gbdt boosting xgb xgboost lgb lgbm lightgbm catboost adaboost mlp dnn cnn rnn lstm gru tcn resnet effnet
    densenet mobilenet alexnet inception xception convnext distilbert deberta deepseek gemma
    efficientnet vgg vit bert roberta gpt llama claude gemini mistral qwen arima sarima sarimax arimax autoarima ets
    autoets holt winters croston tbats prophet nbeats nhits deepar tft regressor classifier regression majority dummy
"""
# Features have these words too, as new_user and net_income do.
_MODEL_NAMES_IF_ALONE = """
    old new ai ml linear lr gam nb tree dt forest ann nn net transformer theta drift blend champion rule rules heuristic
"""
_OUTCOME_WORDS = {
    *("churn", "fraud", "default", "spam", "click", "conversion", "attrition", "response", "anomaly", "toxic"),
    *("diagnosis", "disease", "death", "died", "mortality", "failure", "defect", "outcome", "target", "label"),
}
_DECISION_WORDS = {"flagged", "alert", "alerted", "alarm", "blocked", "decision", "detected", "rejected", "reviewed"}

# Chinese, Japanese and Korean headers run their words together.
_CJK_WORDS = {
    "actual": "真实 真實 实际 實際 真值 标注 標註 正解 実測 実際 実績 真値 目的変数 观测 觀測 観測 실제 정답",
    "predicted": "预测 預測 予測 推定 推論 예측",
    "probability": "概率 機率 机率 確率 확률",
    "confidence": "置信度 信心度 信頼度 確信度 신뢰도",
    "score": "得分 分数 分數 スコア 점수",
    "label": "标签 標籤 ラベル 라벨 레이블",
    "class": "类别 類別 クラス 클래스",
    "name": "名称 名稱",
    "correct": "正确 正確",
    "model": "模型 モデル",
    "sample": "样本 樣本 サンプル",
    "weight": "权重 權重 重み 가중치",
}
_CJK_ENGLISH = {word: english for english, spellings in _CJK_WORDS.items() for word in spellings.split()}
# After one of those words these only mean "value" or "result".
_CJK_WORD = re.compile(f"({'|'.join(_CJK_ENGLISH)})(?:的|の)?(?:值|値|값|结果|結果)?")


_PLAIN_LETTERS = str.maketrans("ãáéíóç", "aaeioc")


@lru_cache(maxsize=1 << 16)
def _words(name: str) -> tuple[str, ...]:
    name = _CJK_WORD.sub(lambda found: f" {_CJK_ENGLISH[found[1]]} ", unicodedata.normalize("NFKC", name))
    parts = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    return tuple(part.translate(_PLAIN_LETTERS) for part in parts)


def words(name: str) -> list[str]:
    """Returns the name's words in lower case. Those of other scripts that suggest a role are put into English."""
    return list(_words(name))


@lru_cache(maxsize=1 << 16)
def suggested_role(name: str) -> Suggestion | None:
    parts = words(name)
    if whole := _BY_WHOLE_NAME.get("".join(parts)):
        return whole
    if set(parts) & _MODEL_WORDS and set(parts) <= _MODEL_WORDS | _KIND_WORDS:
        return Suggestion(Role.MODEL, 1)
    found = {word.rstrip("0123456789") for word in parts}
    predicts = bool(found & _PREDICTED_WORDS)
    if found & _PROBABILITY_WORDS and found & _TRUTH_WORDS and (found & {"class", "label"} or "true" not in found):
        return None  # the probability of the true class, which leaks the truth
    if parts[-1:] == ["outcome"] and found & _PROBABILITY_WORDS:
        return None  # what came of a probability
    if found & (_PROBABILITY_WORDS | _LOGIT_WORDS) or (predicts and "score" in found):
        return Suggestion(Role.SCORE, 2)
    if found & {"confidence", "conf"}:
        return Suggestion(Role.CONFIDENCE, 1)
    if predicts:
        return Suggestion(Role.PREDICTED, 2 if found <= _PREDICTED_WORDS | _PLAIN_WORDS else 1)
    if found & _TRUTH_WORDS:
        return Suggestion(Role.TRUTH, 2)
    return None


def role_of(name: str) -> Role | None:
    return suggestion.role if (suggestion := suggested_role(name)) else None


def strength_of(name: str) -> int:
    return suggestion.strength if (suggestion := suggested_role(name)) else 0


@lru_cache(maxsize=1 << 16)
def stem(name: str) -> str:
    """Returns what a name says beside its role: the model of rf_pred, or the label of prob_cat."""
    return "_".join(word for word in words(name) if word not in _OUTPUT_WORDS | _TRUTH_WORDS | _PLAIN_WORDS)


def subject_of(name: str) -> frozenset[str]:
    """Returns the words of the stem, less those for a form. So pred_class_id and pred_class have none."""
    if "".join(words(name)) in _BY_WHOLE_NAME:
        return frozenset()
    return frozenset(stem(name).split("_")) - _FORM_WORDS - {"", "ground"}


@lru_cache(maxsize=1 << 16)
def names_a_model(name: str) -> bool:
    """Returns whether it has the name of a kind of model in it, as xgb_lag, small_cnn and score_v2 do."""
    parts = [word.rstrip("0123456789") for word in (*words(name), "".join(words(name)))]
    if any(word in _MODEL_NAMES.split() for word in parts):
        return True
    subject = subject_of(name)
    return len(subject) == 1 and all(
        word in _MODEL_NAMES_IF_ALONE.split() or (names_scores(name) and re.fullmatch(r"[a-c]|[vm]\d+", word))
        for word in subject
    )


def names_a_label(name: str) -> bool:
    """Returns whether it has a word such as label or target in it, which either side may use."""
    return bool(_LABEL_WORDS.intersection(words(name)))


def names_output(name: str) -> bool:
    return role_of(name) in (Role.PREDICTED, Role.SCORE, Role.CONFIDENCE)


def names_an_id(name: str) -> bool:
    parts = words(name)
    is_label = bool({"label", "class", "category", "target", "pred", "predicted"} & set(parts))
    return role_of(name) is Role.ID or (parts[-1:] == ["id"] and not is_label and role_of(name) is None)


def names_a_counter(name: str) -> bool:
    """Returns whether it is what pandas leaves of an index after a merge or a save, such as index_x or Unnamed: 0.1."""
    return words(name)[:1] in (["index"], ["unnamed"], ["level"], ["idx"])


def names_an_outcome(name: str) -> bool:
    """Returns whether it reads like something that a model is asked: is_fraud, churned, Default."""
    parts = words(name)
    is_question = len(parts) > 1 and parts[0] in ("is", "has", "was", "did", "will")
    return is_question or names_an_event(name)


def names_an_event(name: str) -> bool:
    """Returns whether it names an outcome by more than its form. Many features are named like is_mobile."""
    parts = words(name)
    is_participle = any(len(word) > 5 and word.endswith("ed") and not word.endswith("eed") for word in parts)
    return is_participle or bool(_OUTCOME_WORDS.intersection(parts))


def names_a_decision(name: str) -> bool:
    """Returns whether it reads like what was done about a score, such as is_flagged, and not like what happened."""
    parts = set(words(name))
    return bool(parts & _DECISION_WORDS) and not parts & _OUTCOME_WORDS


def names_a_distance(name: str) -> bool:
    """Whether lower is better."""
    return bool({"distance", "distances", "dist", "l2"} & set(words(name)))


def names_an_aside(name: str, truth: str = "") -> bool:
    """Returns whether it is about a prediction and none itself. Beside actual_time, predicted_time is one."""
    return bool(
        set(words(name)).difference(words(truth)) & _ASIDE_WORDS or re.search(r"top[-_ ]?([2-9n]|1\d)", name.casefold())
    )


def names_logits(name: str) -> bool:
    return bool(set(words(name)) & _LOGIT_WORDS)


def names_scores(affix: str) -> bool:
    """Whether the text around a class name, such as "prob_" or "p", marks a model's output."""
    return bool(set(words(affix)) & _OUTPUT_WORDS)
