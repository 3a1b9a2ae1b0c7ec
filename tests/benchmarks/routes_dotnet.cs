// Prints the routes that ASP.NET gives the controllers in a folder, without their dependencies.
// Each class is compiled with its bases, its methods' names and MVC's routing attributes, and
// nothing else. No server is started.
using System;
using System.IO;
using System.Linq;
using System.Reflection;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Routing;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.Extensions.DependencyInjection;

var kept = ("Route HttpGet HttpPost HttpPut HttpPatch HttpDelete HttpHead HttpOptions AcceptVerbs"
    + " Area ActionName NonAction NonController Controller").Split(' ');
string Attributes(MemberDeclarationSyntax member) => string.Concat(
    member.AttributeLists.SelectMany(it => it.Attributes)
        .Where(it => kept.Contains(it.Name.ToString())).Select(it => $"[{it}]"));
string Modifiers(MemberDeclarationSyntax member) => string.Join(" ", member.Modifiers
    .Select(it => it.Text).Where(it => it is "public" or "static" || (it is "abstract" && member is ClassDeclarationSyntax)));

var classes = Directory.EnumerateFiles(args[0], "*.cs", SearchOption.AllDirectories)
    .SelectMany(it => CSharpSyntaxTree.ParseText(File.ReadAllText(it)).GetRoot().DescendantNodes())
    .OfType<ClassDeclarationSyntax>().Where(it => it.Identifier.Text.Contains("Controller")).ToList();
var names = classes.Select(it => it.Identifier.Text).ToList();
var source = "using Microsoft.AspNetCore.Mvc;";
foreach (var (declared, number) in classes.Select((it, number) => (it, number)))
{
    var parent = declared.BaseList?.Types[0].Type.ToString() ?? "object";
    parent = names.Contains(parent) ? $"N{names.IndexOf(parent)}.{parent}"
        : parent is "Controller" or "ControllerBase" ? parent : "object";
    // Overloads stay apart by their number of parameters.
    var methods = declared.Members.OfType<MethodDeclarationSyntax>().Select((it, count) =>
        $"{Attributes(it)} {Modifiers(it)} void {it.Identifier}{it.TypeParameterList}("
        + string.Join(",", Enumerable.Range(0, count).Select(at => $"int p{at}")) + ") {}");
    source += $"namespace N{number} {{ {Attributes(declared)} {Modifiers(declared)} class "
        + $"{declared.Identifier} : {parent} {{ {string.Join("\n", methods)} }} }}\n";
}

var libraries = ((string)AppContext.GetData("TRUSTED_PLATFORM_ASSEMBLIES")).Split(Path.PathSeparator);
var image = new MemoryStream();
var result = CSharpCompilation.Create("Controllers", [CSharpSyntaxTree.ParseText(source)],
    libraries.Select(it => MetadataReference.CreateFromFile(it)),
    new(OutputKind.DynamicallyLinkedLibrary)).Emit(image);
if (!result.Success)
    throw new Exception(string.Join("\n", result.Diagnostics.Where(it => it.WarningLevel == 0)));

var builder = WebApplication.CreateBuilder();
builder.Services.AddControllers().AddApplicationPart(Assembly.Load(image.ToArray()));
IEndpointRouteBuilder app = builder.Build();
app.MapControllers();
foreach (var endpoint in app.DataSources.SelectMany(it => it.Endpoints).OfType<RouteEndpoint>())
    foreach (var method in endpoint.Metadata.GetMetadata<HttpMethodMetadata>()?.HttpMethods ?? ["ANY"])
        Console.WriteLine($"{method} /{endpoint.RoutePattern.RawText.Trim('/')}");
