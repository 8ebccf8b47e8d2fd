"""Real architectures at a tiny size, with weights large enough that outputs vary."""

import torch
import transformers
from safetensors.torch import save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

from consum_lab.training.checker import CheckerStudent
from consum_lab.training.writer import WriterStudent
from consum_services.runtime.models.adapters import CARD, WEIGHTS, LoraCard, base_digest
from consum_services.runtime.models.checkpoint import Checkpoint
from consum_services.runtime.models.layers import Weights
from tests.samples import ARTICLE

NLI_LABELS = ("entailment", "neutral", "contradiction")
_SPECIAL = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>"}
_VOCABULARY = 500


def _save(model, folder):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=_VOCABULARY,
        special_tokens=list(_SPECIAL.values()),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator([ARTICLE], trainer)
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<s> $A </s>",
        pair="<s> $A </s> $B:1 </s>:1",
        special_tokens=[("<s>", 0), ("</s>", 2)],
    )
    fast = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **_SPECIAL)
    fast.save_pretrained(folder)
    model.save_pretrained(folder)
    return str(folder)


def save_bart(folder):
    torch.manual_seed(0)
    sizes = {"layers": 2, "attention_heads": 4, "ffn_dim": 64}
    config = transformers.BartConfig(
        vocab_size=_VOCABULARY,
        d_model=32,
        init_std=0.3,
        **{f"{side}_{name}": n for side in ("encoder", "decoder") for name, n in sizes.items()},
    )
    model = transformers.BartForConditionalGeneration(config)
    model.final_logits_bias[0, config.eos_token_id] = 3  # So that outputs end at various lengths.
    model.generation_config.update(
        min_length=6,
        max_length=24,
        no_repeat_ngram_size=3,
        forced_bos_token_id=0,
        num_beams=4,
        length_penalty=2.0,
        early_stopping=True,
    )
    return _save(model, folder)


def _classifier_options(labels):
    return {
        "vocab_size": _VOCABULARY,
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "initializer_range": 0.3,
        "pad_token_id": 1,
        "id2label": dict(enumerate(labels)),
    }


def save_deberta(folder, labels=NLI_LABELS):
    torch.manual_seed(0)
    config = transformers.DebertaV2Config(
        pooler_hidden_size=32,
        relative_attention=True,
        position_buckets=32,
        pos_att_type=["p2c", "c2p"],
        position_biased_input=False,
        share_att_key=True,
        norm_rel_ebd="layer_norm",
        **_classifier_options(labels),
    )
    return _save(transformers.DebertaV2ForSequenceClassification(config), folder)


def save_lora(folder, role, model, rank=2):
    """A random adapter of the writer or the checker, for the model in that folder."""
    torch.manual_seed(0)
    checkpoint = Checkpoint(model)
    new_student = WriterStudent if role == "writer" else CheckerStudent
    student = new_student(Weights(checkpoint, torch.device("cpu"), torch.float32), rank, None)
    tensors = {name: torch.randn(t.shape) / 10 for name, t in student.weights.trained.items()}
    card = LoraCard(
        role=role,
        base_model=checkpoint.identity,
        base_digest=base_digest(checkpoint),
        recipe={"rank": rank},
        precision="float32",
        data="",
        examples=0,
    )
    folder.mkdir()
    save_file(tensors, folder / WEIGHTS)
    (folder / CARD).write_text(card.model_dump_json())
    return str(folder)


def save_bert(folder, labels=NLI_LABELS):
    torch.manual_seed(0)
    config = transformers.BertConfig(**_classifier_options(labels))
    return _save(transformers.BertForSequenceClassification(config), folder)


def save_classifier(folder, model_type, labels, **options):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(model_type, **_classifier_options(labels), **options)
    return _save(transformers.AutoModelForSequenceClassification.from_config(config), folder)


def save_study_models(folder):
    """-> the settings of the study's metrics, but for the NLI model that they share"""
    torch.manual_seed(0)
    bert = transformers.BertConfig(**_classifier_options(["start", "end"]))
    sizes = {"d_model": 32, "d_kv": 8, "d_ff": 64, "num_layers": 2, "num_heads": 4}
    ids = {"pad_token_id": 1, "decoder_start_token_id": 1, "eos_token_id": 2}
    t5 = transformers.T5Config(
        vocab_size=_VOCABULARY, feed_forward_proj="gated-gelu", **sizes, **ids
    )
    instructed = _save(transformers.T5ForConditionalGeneration(t5), folder / "t5")
    masked = _save(transformers.BertForMaskedLM(bert), folder / "mlm")
    transformers.AutoTokenizer.from_pretrained(masked, mask_token="<pad>").save_pretrained(masked)
    return {
        "mnli_doc_model": save_bert(folder / "mnli"),
        "arc_nli_retrieval_model": _save(transformers.BertModel(bert), folder / "encoder"),
        "cloze_mlm_model": masked,
        "qa_question_model": instructed,
        "qa_reader_model": _save(transformers.BertForQuestionAnswering(bert), folder / "reader"),
        "flan_judge_model": instructed,
    }


def settings(folder):
    """Settings that name small models with random weights. They are quick, and judge nothing."""
    nli = save_deberta(folder / "nli")
    return {
        "generator": "bart",
        "bart_model": save_bart(folder / "bart"),
        "nli_model": nli,
        "support_model": nli,
    }
