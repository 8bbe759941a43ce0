"""Selection of the TCGA cohorts that represent a disease."""

from typing import NamedTuple

from mirprior.names.diseases import Disease
from mirprior.names.mesh_file import get_vocabulary

NEOPLASMS = "D009369"
_MAX_UNFILTERED_COHORTS = 4
"""A disease with more cohorts, such as Carcinoma, uses only those that have normal tissue."""


class Cohort(NamedTuple):
    code: str
    name: str
    disease_ids: str
    """The patients' diseases, space-separated. A cohort named after an organ also has the id of that organ's cancer."""
    has_normals: bool = False
    """Whether it has nine or more samples of normal tissue. The other cohorts have five at most."""
    has_tumours: bool = True


COHORTS = (
    Cohort("ACC", "adrenocortical carcinoma", "D018268"),
    Cohort("BLCA", "bladder urothelial carcinoma", "D001749", has_normals=True),
    Cohort("BRCA", "invasive breast carcinoma", "D001943 D018270", has_normals=True),
    Cohort("CESC", "cervical carcinoma", "D002583"),
    Cohort("CHOL", "cholangiocarcinoma", "D018281 D001650", has_normals=True),
    Cohort("COAD", "colon adenocarcinoma", "D003110"),
    Cohort("DLBC", "diffuse large B-cell lymphoma", "D016403"),
    Cohort("ESCA", "oesophageal carcinoma", "D004938", has_normals=True),
    Cohort("GBM", "glioblastoma", "D005909", has_tumours=False),
    Cohort("HNSC", "head and neck squamous cell carcinoma", "D000077195 D009062 D007822 D009959", has_normals=True),
    Cohort("KICH", "chromophobe renal cell carcinoma", "MONDO:0017885", has_normals=True),
    Cohort("KIRC", "clear cell renal cell carcinoma", "MONDO:0005005", has_normals=True),
    Cohort("KIRP", "papillary renal cell carcinoma", "MONDO:0017884", has_normals=True),
    Cohort("LAML", "acute myeloid leukaemia", "D015470"),
    Cohort("LGG", "lower-grade glioma", "MONDO:0021637 D001254 D009837"),
    Cohort("LIHC", "hepatocellular carcinoma", "D006528", has_normals=True),
    Cohort("LUAD", "lung adenocarcinoma", "D000077192", has_normals=True),
    Cohort("LUSC", "lung squamous cell carcinoma", "MONDO:0005097", has_normals=True),
    Cohort("MESO", "mesothelioma", "D008654"),
    Cohort("OV", "ovarian serous carcinoma", "DOID:0050933 D000077216"),
    Cohort("PAAD", "pancreatic adenocarcinoma", "D021441 D010190"),
    Cohort("PCPG", "phaeochromocytoma and paraganglioma", "D010673 D010235"),
    Cohort("PRAD", "prostate adenocarcinoma", "D011471", has_normals=True),
    Cohort("READ", "rectal adenocarcinoma", "D012004"),
    Cohort("SARC", "soft tissue sarcoma", "D008080 D007890"),
    Cohort("SKCM", "cutaneous melanoma", "D008545"),
    Cohort("STAD", "stomach adenocarcinoma", "D013274", has_normals=True),
    Cohort("TGCT", "testicular germ cell tumour", "MONDO:0003510 D013736"),
    Cohort("THCA", "papillary thyroid carcinoma", "D000077273 D013964", has_normals=True),
    Cohort("THYM", "thymoma", "D013945"),
    Cohort("UCEC", "endometrial carcinoma", "D016889", has_normals=True),
    Cohort("UCS", "uterine carcinosarcoma", "MONDO:0006485"),
    Cohort("UVM", "uveal melanoma", "MONDO:0006486"),
)
_COHORT_OVERRIDES = {
    "D002289": ("LUAD", "LUSC"),  # In MeSH, neither is a descendant of Carcinoma, Non-Small-Cell Lung.
    "D006258": ("HNSC",),  # Head and Neck Neoplasms includes the thyroid, the oesophagus and the eye.
    "D001932": ("GBM", "LGG"),  # Brain Neoplasms excludes the gliomas.
    "D012509": ("SARC",),  # Sarcoma includes carcinosarcoma, which is a carcinoma.
    "D012878": ("SKCM",),  # Skin Neoplasms includes every melanoma.
}
"""The cohort codes by disease id, where the MeSH hierarchy differs from usage in oncology."""


class CohortSelection(NamedTuple):
    cohorts: tuple[Cohort, ...] = ()
    is_broader: bool = False
    """Whether the disease has no cohort, so that `cohorts` are those of its nearest ancestor."""


def is_cancer(disease: Disease) -> bool:
    return NEOPLASMS in disease.lineage


def select_cohorts(disease: Disease) -> CohortSelection:
    """Return the cohorts of a cancer and its descendants, or else of its nearest ancestor, but never of a sibling."""
    if not is_cancer(disease):
        return CohortSelection()
    if codes := _COHORT_OVERRIDES.get(disease.key):
        return CohortSelection(tuple(cohort for cohort in COHORTS if cohort.code in codes))

    pairs = [(cohort, disease_id) for cohort in COHORTS for disease_id in cohort.disease_ids.split()]
    cohorts = tuple(
        dict.fromkeys(cohort for cohort, key in pairs if disease.key in get_vocabulary().compute_lineage(key))
    )
    if len(cohorts) > _MAX_UNFILTERED_COHORTS:
        cohorts = tuple(cohort for cohort in cohorts if cohort.has_normals) or cohorts
    if cohorts:
        return CohortSelection(cohorts)

    ancestors = [(cohort, disease.lineage[key]) for cohort, key in pairs if key in disease.lineage]
    min_distance = min((distance for _, distance in ancestors), default=None)
    cohorts = tuple(dict.fromkeys(cohort for cohort, distance in ancestors if distance == min_distance))
    return CohortSelection(cohorts, is_broader=bool(cohorts))
