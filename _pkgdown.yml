# docs/ holds hand-written pages, so the site goes elsewhere.
destination: site

template:
  bootstrap: 5
  math-rendering: mathjax
  includes:
    # Pandoc gives a wide table equal columns; this lets them fit their content.
    in_header: "<style>main col { width: auto !important; }</style>"
    # The README links to files in the repository. On the site they are articles.
    after_body: |
      <script>
      for (const link of document.querySelectorAll("main a[href]")) {
        const file = /^(?:docs|vignettes)\/([\w-]+)\.(?:Rmd|md|html)/;
        const article = (match, name) => "articles/" + name + ".html";
        link.href = link.getAttribute("href").replace(file, article);
      }
      </script>

articles:
  - title: Manual
    navbar: ~
    contents: [heckman, inference, errors, mte, panels-and-schooling, migration]
  - title: Measurements
    navbar: Measurements
    contents: [articles/speed, articles/validation]

reference:
  - title: Selection models
    desc: An outcome that is seen, or shifted, by choice.
    contents:
      - selection
      - treatReg
      - selection-errors
      - compare_errors
      - sensitivity
      - heckit_panel
      - likelihood_modes
      - plot.selfselect_selection
  - title: Marginal treatment effects
    desc: Effects that vary with people's resistance to treatment.
    contents:
      - mte
      - mte_curve
      - treatment_effects
      - mte_weights
      - iv_estimates
      - ate_bounds
      - plot.selfselect_mte
  - title: Partially linear regression
    contents: [robinson, robinson_curve]
  - title: The Willis-Rosen model
    contents: [willis_rosen, counterfactuals]
  - title: Single equations
    contents: [binaryChoice, truncated_reg]
  - title: Inference
    desc: For every fit.
    contents:
      - selfselect-inference
      - diagnostics
      - anova.selfselect_fit
      - drop1.selfselect_fit
      - bootstrap_fit
      - marginal_effects
  - title: Methods
    contents:
      - selfselect-methods
      - summary.selfselect_fit
      - predict.selfselect_fit
      - simulate.selfselect_fit
      - tidy.selfselect_fit
      - plot.selfselect_fit
  - title: Helpers under sampleSelection's names
    contents: [heckit2fit, invMillsRatio, stdEr]
  - title: Data
    contents: [mroz, Mroz87, college, workers, graduates]
  - title: The package
    desc: Options, limits and conditions, and the generics that it passes on.
    contents: [selfselect-package, reexports]
