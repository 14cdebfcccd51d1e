$schema: https://json-schema.org/draft/2020-12/schema
description: The benchmarks, as a study of their own. They have no settings.
type: object
additionalProperties: false
