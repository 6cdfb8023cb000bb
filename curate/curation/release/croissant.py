"""Croissant 1.0 metadata: https://docs.mlcommons.org/croissant/docs/croissant-spec.html."""

from typing import Any

from curate.curation.release.contents import Contents
from curate.curation.release.tables import DataFile

_PLAIN_TERMS = (
    "citeAs column equivalentProperty extract field fileObject fileProperty fileSet format includes "
    "isLiveDataset jsonPath key md5 parentField path recordSet references regex repeated replace "
    "samplingRate separator source subField transform"
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: f"cr:{term}" for term in _PLAIN_TERMS.split()},
}


def croissant(contents: Contents) -> dict[str, Any]:
    optional = {
        "url": contents.settings.url,
        "inLanguage": contents.languages,
        "rai:dataLimitations": [check.finding for check in contents.audit.findings],
    }
    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": contents.slug,
        "alternateName": contents.title,
        "description": contents.description,
        "license": contents.licence.url or contents.licence.id,
        "version": f"{contents.manifest.version}.0.0",
        "datePublished": contents.day.isoformat(),
        "citeAs": contents.citation,
        **{key: value for key, value in optional.items() if value},
        "distribution": [_file_object(file) for file in contents.files],
        "recordSet": [_record_set(file) for file in contents.files],
    }


def _file_object(file: DataFile) -> dict[str, Any]:
    return {
        "@type": "cr:FileObject",
        "@id": f"{file.split}.parquet",
        "name": f"{file.split}.parquet",
        "contentUrl": file.path,
        "contentSize": f"{file.size} B",
        "encodingFormat": "application/x-parquet",
        "sha256": file.sha256,
    }


def _record_set(file: DataFile) -> dict[str, Any]:
    fields = [
        {
            "@type": "cr:Field",
            "@id": f"{file.split}/{column}",
            "name": column,
            "description": description,
            "dataType": "sc:Text",
            "source": {"fileObject": {"@id": f"{file.split}.parquet"}, "extract": {"column": column}},
        }
        for column, description in file.columns.items()
    ]
    return {"@type": "cr:RecordSet", "@id": file.split, "name": file.split, "field": fields}
