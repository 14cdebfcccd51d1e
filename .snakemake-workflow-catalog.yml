# How the Snakemake workflow catalog shows this workflow. Its rules share one environment, that of
# ./run or environment.yml, so none of Snakemake's per-rule deployments applies.
usage:
  software-stack-deployment:
    conda: false
    apptainer: false
    apptainer+conda: false
  report: true
